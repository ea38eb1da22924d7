"""Shows how far a long build has come, on a terminal, and lets Ctrl-C end it at once."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from treegen.messages import logger

if TYPE_CHECKING:
    from rich.progress import Progress

# A build that ends sooner shows nothing, and never imports rich.
_QUIET_SECONDS = 1.0
_INTERRUPTED = 128 + signal.SIGINT


@contextmanager
def progress_display() -> Iterator[Callable[[str, float | None], None] | None]:
    """Yields the callback for `learn`, or None where standard error is no terminal."""
    display = _Display()

    def leave(_signal: int, _frame: object) -> None:
        # An exception would wait for the compiler's thread, or be swallowed by its callbacks.
        # Nothing has been written yet, so there is only the cursor to put back.
        display.close()
        os._exit(_INTERRUPTED)

    with ExitStack() as stack:
        in_charge = threading.current_thread() is threading.main_thread()
        if in_charge and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, leave))
        logger.addFilter(display)
        stack.callback(logger.removeFilter, display)
        stack.callback(display.close)
        yield display.update if sys.stderr.isatty() else None


class _Display(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._bar: Progress | None = None
        self._stage = ""
        # Compilation is announced by whichever thread meets it.
        self._lock = threading.RLock()

    def update(self, stage: str, fraction: float | None) -> None:
        long = fraction is None or time.monotonic() - self._started > _QUIET_SECONDS
        with self._lock:
            if self._bar is None and long:
                self._bar, self._stage = _new_bar(), ""
                self._bar.start()
            if self._bar is None:
                return
            if stage != self._stage:
                # Only a new task can go back to having no known end.
                for task in self._bar.task_ids:
                    self._bar.remove_task(task)
                self._bar.add_task(stage, total=None if fraction is None else 1.0)
                self._stage = stage
            self._bar.update(self._bar.task_ids[0], completed=fraction)

    def filter(self, record: logging.LogRecord) -> bool:
        """Clear the bar away before a note is printed over it."""
        self.close()
        return True

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    return Progress(
        "{task.description}",
        BarColumn(bar_width=24),
        TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
