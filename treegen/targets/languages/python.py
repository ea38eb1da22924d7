"""Python 3.8 and later."""

import keyword
import sys
from typing import ClassVar

from treegen.lower.conditions import Condition
from treegen.lower.inputs import Input, ReaderKind
from treegen.lower.names import shouting, snake
from treegen.lower.program import Conventions, Function
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import code_point_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = frozenset(keyword.kwlist)
_BUILT_IN = word_set("""
    abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
    compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float
    format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter
    len license list locals map max memoryview min next object oct open ord pow print property quit
    range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars
    zip
""")
_IN_TEMPLATE = word_set("annotations isnan itemgetter l nan predict predict_proba row")
# With fewer columns than this, a line for each is as fast and reads better.
_FEWEST: dict[ReaderKind, int] = {"number": 7, "text": 8}
# Up to this many classes in the average leaf, a dict costs little to build.
_FEW_SHARES = 3
_MEMBERSHIP = {"among": "{x} in {v}", "not_among": "{x} not in {v}"}


class Python(Language):
    title = "Python"
    summary = "Python module"
    folder = "python"
    suffix = ".py"
    toolchain = Toolchain(
        title=f"Python {sys.version_info.major}.{sys.version_info.minor}",
        programs=(),
        model="model.py",
        harness="harness.py",
        build=[],
        run=[sys.executable, "-E", "-S", "-B", "-W", "error", "harness.py"],
        signs={"proba": r"^def predict_proba\b"},
    )
    layout = Layout(88, "    ", "    ")

    # One function holds any tree, and calls are slow.
    conventions = Conventions(
        variables=snake,
        functions=lambda parts: f"_{snake(parts)}",
        constants=lambda parts: f"_{shouting(parts)}",
        reserved=_KEYWORDS | _BUILT_IN | _IN_TEMPLATE,
    )
    name_casing = snake
    # A module named after a standard one hides it, or is hidden by it.
    reserved_names = _KEYWORDS | sys.stdlib_module_names

    label_types: ClassVar = {
        "text": "str",
        "boolean": "bool",
        "integer": "int",
        "long": "int",
        "number": "float",
    }
    largest_integer = float("inf")
    booleans = ("False", "True")
    escape = code_point_escape
    fraction = "{} / {}"
    tests: ClassVar = {
        "text": comparing("{x} is None", "{x} is not None", **_MEMBERSHIP),
        "number": comparing("isnan({x})", "not isnan({x})", **_MEMBERSHIP),
        "boolean": comparing("{x} is None", "{x} is not None", "{x} is {v}", "{x} is not {v}"),
    }

    def text(self, value: str) -> str:
        literal = super().text(value)
        if value.count('"') <= value.count("'"):
            return literal
        # The quotes that need fewer escapes, as formatters choose them.
        inside = literal[1:-1].replace('\\"', '"').replace("'", "\\'")
        return f"'{inside}'"

    def comment(self, text: str) -> str:
        # Quotes could end a docstring.
        return super().comment(text).replace('"', "'")

    def remark(self, condition: Condition) -> str:
        # A colon could make the comment a pragma, such as `type:`.
        return super().remark(condition).replace(":", " ").strip()

    def rules(self, source: Input) -> list[str]:
        usual = " " if source.type == "number" else ""
        rules = [f"padding={self.text(source.padding)}"] if source.padding != usual else []
        if source.markers:
            markers = ", ".join(map(self.text, source.markers))
            rules.append(f"missing=({markers}{',' * (len(source.markers) == 1)})")
        return rules

    def batches(self, inputs: list[Input]) -> dict[ReaderKind, list[Input]]:
        """The clean columns that are many enough to be read faster together, by reader."""
        clean = [source for source in inputs if not self.rules(source)]
        batches = {kind: [each for each in clean if each.reader.kind == kind] for kind in _FEWEST}
        return {kind: batch for kind, batch in batches.items() if len(batch) >= _FEWEST[kind]}

    def has_long_leaves(self, function: Function) -> bool:
        """Whether leaves should be constant pairs. A dict reads better, but is built per call."""
        sizes = [len(each.leaf.shares) for each in function.statements if each.leaf]
        return sum(sizes) > _FEW_SHARES * len(sizes)

    def tuple_of(self, pad: str, head: str, items: list[str], remark: str = "") -> str:
        if len(items) == 1:
            return f"{pad}{head}({items[0]},){remark}"
        return self.layout.block(pad, f"{head}(", items, f"){remark}", "  # fmt: skip")

    def opening(self, pad: str, head: str, condition: Condition, tail: str) -> str:
        """Several values become a set, and long lines break as formatters would break them."""
        source, first = condition.input, condition.terms[0]
        remark = self.remark(condition)
        remarked = f"{tail}  # {remark}" if remark else tail
        tests = self.comparisons(condition)
        if first.operator in ("in", "not in") and not first.group:
            members = self.operands(source.type, first.values)
            others = tests[len(members) :]
            if source.type == "text" and others:
                members.append("None")
                others = []
            if len(members) > 1:
                start = f"{source.name} {first.operator} {{"
                if not others:
                    return self.layout.block(pad, head + start, members, "}" + remarked)
                tests = [f"{start}{', '.join(members)}}}", *others]
        line = pad + head + f" {condition.joiner} ".join(tests)
        for ending in (remarked, tail):
            if self.layout.fits(line + ending):
                return line + ending
        inside = self.layout.chain(pad + self.layout.indent, "", tests, condition.joiner, "")
        return f"{pad}{head}(\n{inside}\n{pad}){remarked}"


TARGET = target_for(Python)
