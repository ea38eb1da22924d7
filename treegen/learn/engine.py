"""Runs the kernels: as plain Python where that ends sooner, else compiled and on threads."""

import os
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from treegen.learn.kernels import categories, impurity, levels, packing, thresholds

Progress = Callable[[str, float | None], None]
Task = TypeVar("Task")
Kernel = Callable[..., None]

_MODULES = (categories, impurity, levels, packing, thresholds)
# Plain Python visits this many entries in about the time that loading compiled kernels takes.
_PLAIN_VISITS = 500_000


class Engine:
    """Calls kernels in the way that suits the work expected, counted in entries visited."""

    # Many small builds in one process add up to a reason to compile.
    _visits = 0.0

    def __init__(self, visits: float, progress: Progress | None = None) -> None:
        Engine._visits += visits
        self.compiled = Engine._visits > _PLAIN_VISITS
        self.threads = _processors() if self.compiled else 1
        self._progress = progress

    def run(self, kernel: Kernel, *arguments: Any) -> None:
        if self.compiled:
            _compiled(kernel)(*arguments)
        else:
            kernel(*map(_plain, arguments))

    def each(self, work: Callable[[Task, int], None], tasks: Sequence[Task]) -> None:
        """Do every task, telling each the number of its thread. This thread is number 0."""
        pending = iter(tasks)
        failures: list[BaseException] = []

        def drain(thread: int) -> None:
            try:
                for task in pending:
                    if failures:
                        break
                    work(task, thread)
            except BaseException as failure:
                failures.append(failure)

        others = [
            threading.Thread(target=drain, args=(number,), daemon=True)
            for number in range(1, min(self.threads, len(tasks)))
        ]
        for other in others:
            other.start()
        drain(0)
        for other in others:
            other.join()
        if failures:
            raise failures[0]


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _plain(argument: Any) -> Any:
    """Memoryviews yield Python's own numbers, which are several times faster than numpy's."""
    if isinstance(argument, tuple):
        return type(argument)(*map(_plain, argument))
    return argument.data if isinstance(argument, np.ndarray) else argument


_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _functions() -> Iterable[FunctionType]:
    for module in _MODULES:
        for function in vars(module).values():
            if isinstance(function, FunctionType) and function.__module__ == module.__name__:
                yield function


@cache
def _register() -> int:
    from numba.extending import register_jitable

    for function in _functions():
        register_jitable(**_OPTIONS, forceinline=True)(function)
    sources = sorted(Path(levels.__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


@cache
def _compiled(kernel: Kernel) -> Kernel:
    import numba

    kernel.__qualname__ = f"{kernel.__name__}_{_register():08x}"
    try:
        return numba.njit(kernel, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        return numba.njit(kernel, nogil=True, **_OPTIONS)
