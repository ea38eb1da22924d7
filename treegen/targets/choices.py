"""Which target a file's name implies, and which options a target does not read."""

from collections.abc import Sequence
from pathlib import Path

from treegen.messages import warn
from treegen.targets import registry
from treegen.targets.options import ExportOptions

_OTHER_SUFFIXES = {".js": "javascript", ".gv": "dot", ".htm": "html"}
_SQL = ("dialect", "table", "sql_form")
_PICTURES = ("dot", "svg", "png", "mermaid")
# Besides `name` and `template`, which concern every target, and `unseen`.
_READ_BY = {
    "sql": (*_SQL, "proba", "rule"),
    "rules-sql": _SQL,
    # The page lists the code of other targets.
    "html": (*_SQL, "proba", "rule", "package", "unicode", "draw_depth"),
    **dict.fromkeys(_PICTURES, ("draw_depth",)),
}


def target_of_file(file: Path) -> str | None:
    suffixes = _OTHER_SUFFIXES | {registry.find(name).suffix: name for name in registry.NAMES}
    fitting = [suffix for suffix in suffixes if file.name.lower().endswith(suffix)]
    return suffixes[max(fitting, key=len)] if fitting else None


def warn_of_idle_options(targets: Sequence[str], options: ExportOptions) -> None:
    """Not an error, so that one set of options can serve a loop over targets."""
    defaults = vars(ExportOptions())
    for option, value in vars(options).items():
        if value != defaults[option] and not any(_reads(name, option, options) for name in targets):
            flag = f"--{'no-' if value is False else ''}{option.replace('_', '-')}"
            warn(f"{flag} has no effect on --target {', '.join(targets)}.")


def _reads(name: str, option: str, options: ExportOptions) -> bool:
    if option in ("name", "template"):
        return True
    if option == "unseen":
        return name != "dict"
    language = getattr(registry.find(name), "language", None)
    if language is None:
        return option in _READ_BY.get(name, ())
    if option == "package":
        # A language that has packages reserves some of their names.
        return bool(language.reserved_packages or options.template)
    return option == "proba" or (option == "unicode" and not language.fixes_encoding)
