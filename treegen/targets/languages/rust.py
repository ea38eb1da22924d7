"""Rust 1.63 and later, as a module."""

from typing import ClassVar

from treegen.lower.conditions import Condition
from treegen.lower.inputs import Input
from treegen.lower.names import shouting, snake
from treegen.lower.program import Conventions
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import braced_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = word_set("""
    abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield
""")
# The template's own names, and those that Clippy rejects.
_IN_TEMPLATE = word_set("baz clean decide foo input quux")
_LONGEST_PATTERN = 60


class Rust(Language):
    title = "Rust"
    summary = "Rust module"
    folder = "rust"
    suffix = ".rs"
    toolchain = Toolchain(
        title="rustc",
        programs=("rustc",),
        model="model.rs",
        harness="harness.rs",
        build=[["rustc", "--edition", "2021", "-D", "warnings", "harness.rs"]],
        run=["./harness"],
        signs={"proba": r"^pub fn predict_proba\(", "nullable": r"^pub fn predict\(.*-> Option<"},
    )
    layout = Layout(100, "    ", "    ")

    conventions = Conventions(
        variables=snake,
        functions=snake,
        constants=shouting,
        reserved=_KEYWORDS | _IN_TEMPLATE,
        function_budget=400,
    )
    name_casing = snake
    reserved_names = _KEYWORDS | word_set("alloc build core lib main std")
    keeps_given_name = False

    label_types: ClassVar = {
        "text": "&'static str",
        "boolean": "bool",
        "integer": "i32",
        "long": "i64",
        "number": "f64",
    }
    escape = braced_escape
    fraction = "{}.0 / {}.0"
    tests: ClassVar = {
        "text": comparing("{x}.is_empty()", "!{x}.is_empty()", among="{v}.contains(&{x})"),
        "number": comparing("{x}.is_nan()", "!{x}.is_nan()", among="{v}.contains(&{x})"),
        "boolean": comparing("{x}.is_none()", "{x}.is_some()"),
    }
    boolean_states = ("Some(false)", "Some(true)")

    def rules(self, source: Input) -> list[str]:
        rules = [self.text(source.padding)] if source.reader.padded else []
        if source.reader.marked:
            rules.append(f"&[{', '.join(map(self.text, source.markers))}]")
        return rules

    def comparisons(self, condition: Condition) -> list[str]:
        comparisons = super().comparisons(condition)
        first = condition.terms[0]
        if condition.input.type != "text" or first.group or len(first.values) < 2:
            return comparisons
        pattern = " | ".join(self.operands("text", first.values))
        if len(pattern) > _LONGEST_PATTERN:
            return comparisons
        test = f"{'!' * (first.operator == 'not in')}matches!({condition.input.name}, {pattern})"
        return [test, *comparisons[len(first.values) :]]


TARGET = target_for(Rust)
