"""Points the SQL under test, in any of its forms, at other rows than its own table's."""

import re

from treegen.conformance.runner import BrokenCode
from treegen.targets.sql.dialects import Dialect
from treegen.targets.sql.names import identifier


def around_table(source: str, dialect: Dialect, prediction: str) -> tuple[str, str]:
    """One SELECT, as the text before its table's name and the text from `AS t` on."""
    code = _masked(source, dialect)
    end = len(code.rstrip().removesuffix(";"))
    source, code = source[:end], code[:end]
    if ";" in code:
        raise BrokenCode("The SQL must be a single statement, and it holds several.")
    view = re.match(r"\s*CREATE\b.*?\bVIEW\b.*?\bAS\b", code, re.IGNORECASE | re.DOTALL)
    start = view.end() if view else 0
    if not re.match(r"\s*(SELECT|WITH)\b", code[start:], re.IGNORECASE):
        return f"SELECT t.*, (\n{source}\n) AS {identifier(dialect, prediction)} FROM ", " AS t"
    table = re.search(r"\bFROM\s+([\w.]+(?:\(_+\))?)\s+(?:AS\s+)?t\b", code, re.IGNORECASE)
    if table is None:
        raise BrokenCode("The SQL must read its table as `FROM name AS t`.")
    return source[start : table.start(1)], source[table.end(1) :]


def _masked(source: str, dialect: Dialect) -> str:
    """The source with comments blanked and quoted text turned to underscores, at equal length."""
    opening, closing = map(re.escape, dialect.quotes)
    body = r"(?:\\.|[^'\\])*+" if dialect.escapes in ("backslash", "hex") else "[^']*+"
    token = rf"(?P<comment>--[^\r\n]*|/\*.*?\*/)|'{body}'|{opening}[^{closing}]*+{closing}"
    return re.sub(
        token,
        lambda match: (" " if match["comment"] else "_") * len(match[0]),
        source,
        flags=re.DOTALL,
    )
