"""Which target a file's name implies, and which options a target does not read."""

from collections.abc import Sequence
from pathlib import Path

from treegen.messages import warn
from treegen.targets import registry
from treegen.targets.options import ExportOptions

_OTHER_SUFFIXES = {".js": "javascript", ".gv": "dot", ".htm": "html"}


def target_of_file(file: Path) -> str | None:
    suffixes = _OTHER_SUFFIXES | {registry.find(name).suffix: name for name in registry.NAMES}
    fitting = [suffix for suffix in suffixes if file.name.lower().endswith(suffix)]
    return suffixes[max(fitting, key=len)] if fitting else None


def warn_of_idle_options(targets: Sequence[str], options: ExportOptions) -> None:
    """Not an error, so that one set of options can serve a loop over targets."""
    if options.template:
        # The user's template may read more than the target's own.
        return
    defaults = vars(ExportOptions())
    read = {"name"}.union(*(registry.find(name).reads for name in targets))
    for option, value in vars(options).items():
        if value != defaults[option] and option not in read:
            flag = f"--{'no-' if value is False else ''}{option.replace('_', '-')}"
            warn(f"{flag} has no effect on --target {', '.join(targets)}.")
