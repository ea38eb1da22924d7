"""C# 7 and later."""

import html
import math
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from treegen.lower.inputs import Input
from treegen.lower.names import camel, pascal
from treegen.lower.program import Conventions
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import utf16_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = word_set("""
    abstract as await base bool break byte case catch char checked class const continue decimal
    default delegate do double else enum event explicit extern false finally fixed float for foreach
    goto if implicit in int interface internal is lock long namespace new null object operator out
    override params private protected public readonly ref return sbyte sealed short sizeof
    stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe
    ushort using var virtual void volatile while
""")
# As properties, these would hide what every object inherits.
_INHERITED = word_set(
    "equals finalize getHashCode getType memberwiseClone referenceEquals toString"
)
# Types that the template uses.
_TYPES = word_set("""
    ArgumentException Array Convert CultureInfo DBNull Dictionary Environment HashSet
    IReadOnlyDictionary IReadOnlyList KeyValuePair List Math NumberStyles Regex System
    TreegenHarness TypeCode
""")
# The template's members, which cannot share their class's name, and types that it would hide.
_CLASSES = word_set("""
    Boolean Cell Classes Clean Console Decide Double Exception Input IsNumber Leaf NumberPattern
    ParseNumber Object Predict PredictProba Program Read ReadAmount ReadBoolean ReadNumber ReadText
    String T Unsuitable file record required scoped
""")


class CSharp(Language):
    title = "C#"
    summary = "C# class"
    folder = "csharp"
    suffix = ".cs"
    toolchain = Toolchain(
        title="mcs and mono",
        programs=("mcs", "mono"),
        model="Model.cs",
        harness="Harness.cs",
        build=[
            ["mcs", "-warn:4", "-warnaserror", "-codepage:utf8", "Harness.cs", "Model.cs"],
        ],
        run=["mono", "Harness.exe"],
        signs={
            "name": r"^\s*public static class (\w+)",
            "package": r"^namespace ([\w.]+)",
            "proba": r"^\s*public static [^\"=]* PredictProba\(",
        },
    )
    layout = Layout(100, "    ", "    ")

    name_casing = pascal
    reserved_names = _KEYWORDS | _TYPES | _CLASSES
    reserved_packages = _KEYWORDS | _TYPES

    label_types: ClassVar = {
        "text": "string",
        "boolean": "bool",
        "integer": "int",
        "long": "long",
        "number": "double",
    }
    long_suffix = "L"
    escape = utf16_escape
    tests: ClassVar = {
        "text": comparing("{x} == null", "{x} != null", among="{v}.Contains({x})"),
        # A set of doubles would tell 0 from -0 on older runtimes.
        "number": comparing(
            "double.IsNaN({x})",
            "!double.IsNaN({x})",
            among="Array.IndexOf({v}, {x}) >= 0",
            not_among="Array.IndexOf({v}, {x}) < 0",
        ),
        "boolean": comparing("{x} == null", "{x} != null"),
    }

    @cached_property
    def conventions(self) -> Conventions:  # type: ignore[override]
        return Conventions(
            variables=camel,
            functions=pascal,
            constants=pascal,
            reserved=_KEYWORDS | _INHERITED | {"input", self.name},
            function_budget=400,
        )

    def number(self, value: float) -> str:
        # mcs misreads a decimal that lies almost halfway between two doubles; at extreme
        # magnitudes, less nearly halfway. More digits bring it close to the double that is meant.
        shortest = super().number(value)
        steps = abs(Fraction(shortest) - Fraction(value)) / Fraction(math.ulp(value))
        if steps < (0.4975 if 1e-9 < abs(value) < 1e17 else 0.25):
            return shortest
        return f"{value:.18g}".replace("e+", "e")

    def property_name(self, source: Input) -> str:
        return source.name[0].upper() + source.name[1:]

    def comment(self, text: str) -> str:
        return html.escape(super().comment(text), quote=False)


TARGET = target_for(CSharp)
