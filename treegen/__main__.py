"""The process behind the `treegen` command."""

import gc
import io
import os
import sys
from contextlib import suppress


def main() -> None:
    # Importing makes many objects and no garbage, and treegen gives BLAS's threads no work.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None:
        print("error: Standard output is closed.", file=sys.stderr)
        sys.exit(2)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Output is UTF-8 whatever the locale, so that redirecting it gives the same bytes.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    from treegen.cli.app import run

    status = run(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
        # Every file is closed by now, and unloading the libraries is a twentieth of a small job.
        os._exit(status)
    # The usual exit reports the output that could not be written.
    sys.exit(status)


if __name__ == "__main__":
    main()
