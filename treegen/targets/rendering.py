"""Finds and runs templates: the built-in ones, or the user's own in their place."""

from functools import cache
from pathlib import Path

import jinja2

from treegen.messages import TreegenError

_PACKAGE = Path(__file__).parent.parent
# A wheel has the templates inside the package; a checkout has them beside it.
TEMPLATE_FOLDERS = (_PACKAGE / "templates", _PACKAGE.parent / "templates")


@cache
def _environment(user_folder: Path | None = None) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([*TEMPLATE_FOLDERS, *filter(None, [user_folder])]),
        autoescape=jinja2.select_autoescape(["html.j2"], default_for_string=False),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(built_in: str, own: Path | None = None, /, **context: object) -> str:
    """Render `templates/<built_in>`, or the user's `own` template over the same context."""
    if own is None:
        return _environment().get_template(built_in).render(context)
    path = Path(own)
    try:
        environment = _environment(path.parent).overlay(autoescape=built_in.endswith("html.j2"))
        return environment.from_string(path.read_text(encoding="utf-8-sig")).render(context)
    except jinja2.TemplateNotFound as error:
        raise TreegenError(f"{path} refers to {error.name}, which is not a template.") from error
    except jinja2.TemplateSyntaxError as error:
        raise TreegenError(f"{path}, line {error.lineno}: {error.message}") from error
    except OSError as error:
        raise TreegenError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:
        # A template is a program, and can fail in any way.
        raise TreegenError(f"The template {path} failed: {error}.") from error
