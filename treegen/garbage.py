"""Keeps the cyclic garbage collector out of the way while a large tree is converted."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 100_000


@contextmanager
def collection_paused() -> Iterator[None]:
    """Trees hold no cycles, yet rescanning their nodes as they are made triples the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # Makes the new objects old without the scan that is now due.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
