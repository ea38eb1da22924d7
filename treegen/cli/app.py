"""The `treegen` command: its subcommands, where its notes go, and its exit status."""

import io
import logging
import sys
from collections.abc import Sequence
from typing import Annotated

from typer import Context, Exit, Option, Typer, TyperException

from treegen.cli.build import build, export
from treegen.cli.evaluate import evaluate
from treegen.cli.predict import explain, predict
from treegen.cli.verify import targets, verify
from treegen.messages import TreegenError, logger

BAD_INPUT = 2

app = Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
for command in (build, export, verify, predict, explain, evaluate, targets):
    app.command()(command)


@app.callback(invoke_without_command=True)
def overview(
    context: Context,
    version: Annotated[bool, Option("--version", help="Show the version and exit.")] = False,
) -> None:
    """Learn a small decision tree from a table, and export it as code that a person can review.

    Start with: treegen build data.csv --target java
    """
    if version:
        from importlib import metadata

        print(f"treegen {metadata.version('treegen')}")
        raise Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    notes, level = logging.StreamHandler(sys.stderr), logger.level
    logger.addHandler(notes)
    logger.setLevel(logging.INFO)
    try:
        return int(app(list(arguments), prog_name="treegen", standalone_mode=False) or 0)
    except TyperException as error:
        context = getattr(error, "ctx", None)
        problem = f"{error.format_message()}\nSee `{context.command_path if context else 'treegen'} --help`."
    except TreegenError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error.filename or 'Input or output failed'}: {error.strerror or error}."
    except MemoryError:
        problem = "Out of memory. Try fewer rows or columns, or --max-depth."
    finally:
        logger.removeHandler(notes)
        logger.setLevel(level)
    print(f"error: {problem}", file=sys.stderr)
    return BAD_INPUT


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Output is UTF-8 whatever the locale, so that redirecting it gives the same bytes.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))
