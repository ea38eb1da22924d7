"""Shows how far a long build has come, on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_display() -> Iterator[Callable[[str, float | None], None] | None]:
    yield None
