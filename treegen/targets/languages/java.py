"""Java 8 and later."""

import html
from typing import ClassVar

from treegen.lower.conditions import Condition, Group
from treegen.lower.names import camel, pascal, shouting
from treegen.lower.program import Conventions, Function
from treegen.messages import TreegenError, quote
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import utf16_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = word_set("""
    abstract assert boolean break byte case catch char class const continue default do double else
    enum extends false final finally float for goto if implements import instanceof int interface
    long native new null package private protected public return short static strictfp super switch
    synchronized this throw throws transient true try void volatile while
""")
_NOT_FOR_TYPES = word_set("permits record sealed var yield")
# Those that the template uses, and those of java.lang that a class would hide from its neighbours.
_CLASSES = word_set("""
    Arrays BigInteger Boolean Byte Character Class Collections Double Enum Error Exception Float
    HashSet IllegalArgumentException Input Integer Leaf LinkedHashMap List Locale Long Map Math
    Module Number NumberFormatException Object Override Package Process Record Runtime
    RuntimeException Set Short String StringBuilder System Thread TreegenHarness Void java
""")
_LONGEST_LITERAL = 65_534


class Java(Language):
    title = "Java"
    summary = "Java 8 class"
    folder = "java"
    suffix = ".java"
    toolchain = Toolchain(
        title="javac and java",
        programs=("javac", "java"),
        model="{name}.java",
        harness="TreegenHarness.java",
        # Newer compilers warn that release 8 is old, which says nothing about the code.
        build=[
            [
                *("javac", "--release", "8", "-Xlint:all,-options", "-Werror"),
                *("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8"),
                *("-d", ".", "{name}.java", "TreegenHarness.java"),
            ]
        ],
        run=["java", "-XX:+UseSerialGC", "-cp", ".", "TreegenHarness"],
        signs={
            "name": r"^public (?:final )?class (\w+)",
            "package": r"^package ([\w.]+);",
            "proba": r"^\s*public static [^\"=]* predictProba\(",
        },
    )
    layout = Layout(100, "    ", "        ")

    # A unit takes at most 14 bytes, and HotSpot compiles no method above 8,000. A class's groups
    # must fit its 64 KB initialiser, and its constants a pool of 65,535.
    conventions = Conventions(
        variables=camel,
        functions=camel,
        constants=shouting,
        reserved=_KEYWORDS | {"input", "leaf"},
        function_budget=360,
        class_budget=5000,
    )
    name_casing = pascal
    reserved_names = _KEYWORDS | _NOT_FOR_TYPES | _CLASSES
    names_its_file = True
    reserved_packages = _KEYWORDS

    label_types: ClassVar = {
        "text": "String",
        "boolean": "boolean",
        "integer": "int",
        "long": "long",
        "number": "double",
    }
    most_classes = 5000
    long_suffix = "L"
    escape = utf16_escape
    fixes_encoding = False
    tests: ClassVar = {
        "text": comparing(
            "{x}.isEmpty()",
            "!{x}.isEmpty()",
            "{x}.equals({v})",
            "!{x}.equals({v})",
            among="{v}.contains({x})",
        ),
        "number": comparing("Double.isNaN({x})", "!Double.isNaN({x})", among="contains({v}, {x})"),
        "boolean": comparing("{x} == null", "{x} != null", "{v}.equals({x})", "!{v}.equals({x})"),
    }
    boolean_states = ("Boolean.FALSE", "Boolean.TRUE")

    def text(self, value: str) -> str:
        # In a class file, NUL takes two bytes and a character beyond U+FFFF six.
        astral = len(value.encode("utf-16-le")) // 2 - len(value)
        size = len(value.encode()) + value.count("\0") + 2 * astral
        if size > _LONGEST_LITERAL:
            raise TreegenError(
                f"The text {quote(value)} is longer than Java's limit of {_LONGEST_LITERAL:,} "
                "bytes. Leave its column out with --ignore."
            )
        return super().text(value)

    def comment(self, text: str) -> str:
        line = html.escape(super().comment(text), quote=False).replace("@", "&#64;")
        return "".join(c if c.isascii() or self.unicode else utf16_escape(c) for c in line)

    def reference(self, member: Function | Group) -> str:
        return f"{self.name}Part{member.part}.{member.name}" if member.part else member.name

    def remark(self, condition: Condition) -> str:
        # An escaped name would tell a reader nothing.
        return super().remark(condition) if self.unicode else ""


TARGET = target_for(Java)
