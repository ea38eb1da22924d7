"""What a language's spec says, and the spellings that most languages share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from treegen.lower.conditions import Condition, Group
from treegen.lower.inputs import Input
from treegen.lower.leaves import Share
from treegen.lower.names import Casing
from treegen.lower.program import Conventions, Function
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import harmless, quoted
from treegen.tree.features import Value, ValueType

LabelKind = Literal["text", "boolean", "integer", "long", "number"]
Tests = Mapping[ValueType, Mapping[str, str]]

_ONE_VALUE = {"in": "==", "not in": "!="}


@dataclass(frozen=True)
class Toolchain:
    """How `verify` builds and runs a file. `{name}` in a path or command is the model's name."""

    # For people: `javac and java`.
    title: str
    programs: tuple[str, ...]
    # Where the file under test and the harness are saved.
    model: str
    harness: str
    build: Sequence[Sequence[str]]
    run: Sequence[str]
    # Patterns that find, line by line, what the harness must know about a file:
    # "name" and "package" by their first group, "proba" and "nullable" by matching at all.
    signs: Mapping[str, str]
    environment: Mapping[str, str] = field(default_factory=dict)


class Language:
    """A spec. A subclass sets these attributes; an instance spells one file."""

    title: ClassVar[str]
    summary: ClassVar[str]
    # Under `templates/`. It holds `model.j2` and `harness.j2`.
    folder: ClassVar[str]
    suffix: ClassVar[str]
    toolchain: ClassVar[Toolchain]
    layout: ClassVar[Layout]

    conventions: Conventions
    # How the class or module is named, and what it cannot be called.
    name_casing: ClassVar[Casing]
    reserved_names: ClassVar[frozenset[str]]
    # Whether `--name` is used as typed. If not, it is put into `name_casing`.
    keeps_given_name: ClassVar[bool] = True
    # Whether the compiler insists that the file is named after the class.
    names_its_file: ClassVar[bool] = False
    # What no part of `--package` can be.
    reserved_packages: ClassVar[frozenset[str]] = frozenset()

    label_types: ClassVar[Mapping[LabelKind, str]]
    largest_integer: ClassVar[float] = 2**63 - 1
    most_classes: ClassVar[float] = math.inf
    long_suffix: ClassVar[str] = ""
    booleans: ClassVar[tuple[str, str]] = ("false", "true")
    escape: ClassVar[Callable[[str], str]]
    # If not, non-ASCII text is escaped unless `--unicode` is given.
    fixes_encoding: ClassVar[bool] = True
    fraction: ClassVar[str] = "{}.0 / {}"

    # By type and operator: "<=", ">", "==", "!=", "missing", "present", and "in" and "not in" for
    # a named group. `{x}` is the variable, `{v}` the value or group, `{language}` this spec.
    tests: ClassVar[Tests]
    variable: ClassVar[str] = "{}"
    # What a boolean input, which may also be missing, is compared with. By default, `booleans`.
    boolean_states: ClassVar[tuple[str, str] | None] = None

    def __init__(self, name: str, label_kind: LabelKind, unicode: bool = False) -> None:
        self.name = name
        self.label_kind = label_kind
        self.unicode = unicode or self.fixes_encoding

    def literal(self, value: Value) -> str:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bool):
            return self.booleans[value]
        return self.number(value) if isinstance(value, float) else str(value)

    def label(self, value: Value) -> str:
        """A class, spelled so that all the classes have one type."""
        literal = self.literal(float(value) if self.label_kind == "number" else value)
        return literal + self.long_suffix * (self.label_kind == "long")

    def text(self, value: str) -> str:
        return quoted(value, type(self).escape, self.unicode)

    def number(self, value: float) -> str:
        return repr(float(value)).replace("e+", "e")

    def comment(self, text: str) -> str:
        return harmless(text)

    def probability(self, share: Share) -> str:
        if share.fraction:
            return self.fraction.format(*share.fraction)
        return self.number(share.probability)

    def reference(self, member: Function | Group) -> str:
        """How code elsewhere in the file refers to a function or group."""
        return member.name

    def operands(self, type: ValueType, values: Sequence[Value]) -> list[str]:
        """Values as an input of that type is compared with them."""
        if type == "number":
            return [self.number(float(value)) for value in values]
        if type == "boolean" and (states := self.boolean_states):
            return [states[bool(value)].format(language=self) for value in values]
        return [self.literal(value) for value in values]

    def comparisons(self, condition: Condition) -> list[str]:
        """Expressions that make up the condition when its joiner is put between them."""
        source = condition.input
        tests = self.tests[source.type]
        variable = self.variable.format(source.name)
        comparisons = []
        for term in condition.terms:
            if term.group:
                test, operands = tests[term.operator], [self.reference(term.group)]
            else:
                test = tests[_ONE_VALUE.get(term.operator, term.operator)]
                operands = self.operands(source.type, term.values) if term.values else [""]
            for operand in operands:
                comparisons.append(test.format(x=variable, v=operand, language=self))
        return comparisons

    def remark(self, condition: Condition) -> str:
        """What a reader needs beside a condition, if anything."""
        source = condition.input
        return self.comment(source.column) if source.renamed else ""

    def opening(self, pad: str, head: str, condition: Condition, tail: str) -> str:
        """The line or lines that open an `if`, in a language of the C family."""
        joiner = "||" if condition.joiner == "or" else "&&"
        lines = self.layout.chain(pad, head, self.comparisons(condition), joiner, tail)
        remark = self.remark(condition)
        return f"{lines} // {remark}" if remark else lines

    def rules(self, source: Input) -> list[str]:
        """Arguments for an input's reader: its padding if that takes any, then its markers."""
        padding = [source.padding] if source.reader.padded else []
        return [self.text(text) for text in (*padding, *source.markers)]


def comparing(
    missing: str,
    present: str,
    equal: str = "{x} == {v}",
    unequal: str = "{x} != {v}",
    among: str = "",
    not_among: str = "",
) -> dict[str, str]:
    """The tests of one type. `among` tests a named group, and `!` negates it by default."""
    return {
        "<=": "{x} <= {v}",
        ">": "{x} > {v}",
        "==": equal,
        "!=": unequal,
        "missing": missing,
        "present": present,
        "in": among,
        "not in": not_among or f"!{among}",
    }


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
