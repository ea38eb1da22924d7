"""JavaScript: an ES2022 module, typed with JSDoc."""

from typing import ClassVar

from treegen.lower.names import camel, shouting, snake
from treegen.lower.program import Conventions
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import braced_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = word_set("""
    arguments async await break case catch class const constructor continue debugger default delete
    do else enum eval export extends false finally for function if implements import in instanceof
    interface let new null package private protected public return static super switch this throw
    true try typeof undefined var void while with yield
""")
_STRICT = {"equal": "{x} === {v}", "unequal": "{x} !== {v}", "among": "{v}.has({x})"}


class JavaScript(Language):
    title = "JavaScript"
    summary = "JavaScript module with JSDoc types"
    folder = "javascript"
    suffix = ".mjs"
    toolchain = Toolchain(
        title="node",
        programs=("node",),
        model="model.mjs",
        harness="harness.mjs",
        build=[],
        run=["node", "harness.mjs"],
        signs={"proba": r"^export function predictProba\b"},
    )
    layout = Layout(100, "  ", "    ")

    # TypeScript gives up on a function of about 1,500 tests.
    conventions = Conventions(
        variables=camel,
        functions=camel,
        constants=shouting,
        reserved=_KEYWORDS | {"input", "read", "row"},
        function_budget=800,
    )
    name_casing = snake
    reserved_names: ClassVar = frozenset()

    label_types: ClassVar = {
        "text": "string",
        "boolean": "boolean",
        "integer": "number",
        "long": "number",
        "number": "number",
    }
    largest_integer = 2**53
    escape = braced_escape
    fraction = "{} / {}"
    tests: ClassVar = {
        "text": comparing("{x} === null", "{x} !== null", **_STRICT),
        "number": comparing("Number.isNaN({x})", "!Number.isNaN({x})", **_STRICT),
        "boolean": comparing("{x} === null", "{x} !== null", **_STRICT),
    }

    def text(self, value: str) -> str:
        # The module may be pasted into a page, where these would end or derail its script.
        return super().text(value).replace("</", "<\\/").replace("<!", "\\x3c!")

    def number(self, value: float) -> str:
        return super().number(value).removesuffix(".0")

    def comment(self, text: str) -> str:
        line = super().comment(text).replace("@", "(at)").replace("`", "'")
        return line.replace("</", "< /").replace("<!", "< !")

    def property_key(self, column: str) -> str:
        """A column's name as a key of a JSDoc type, where it must not end the comment."""
        if column.isascii() and column.isidentifier():
            return column
        return self.text(column).replace("*", "\\x2a").replace("@", "\\x40").replace("`", "\\x60")


TARGET = target_for(JavaScript)
