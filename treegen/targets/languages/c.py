"""C99, as one header that C++ can include too."""

from functools import cached_property
from typing import ClassVar

from treegen.lower.conditions import Condition
from treegen.lower.inputs import Input
from treegen.lower.names import shouting, snake
from treegen.lower.program import Conventions
from treegen.messages import TreegenError, quote
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.target import target_for
from treegen.tree.labels import show

# Of C and C++, with the macros that common compilers and headers define in lower case.
_KEYWORDS = word_set("""
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl complex concept const const_cast consteval
    constexpr constinit continue decltype default delete do double dynamic_cast else enum errno
    explicit export extern false far float for friend goto i386 if imaginary inline int interface
    isnan linux long math_errhandling mips mutable namespace near new noexcept noreturn not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed size_t sizeof small sparc static static_assert static_cast stderr stdin
    stdout struct sun switch template this thread_local throw true try typedef typeid typename
    typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq
""")
# Each follows the model's name in the template.
_MEMBERS = word_set("among among_numbers boolean clean decide input is text whole")
# A header of the same name would hide these.
_HEADERS = word_set("""
    alloca assert complex ctype endian errno features fenv float inttypes limits locale malloc math
    memory search setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings time unistd
    values wchar wctype
""")


def _octal(character: str) -> str:
    # A hexadecimal escape would swallow the digits after it.
    return "".join(f"\\{byte:03o}" for byte in character.encode())


class C(Language):
    title = "C"
    summary = "C99 header, also for C++"
    folder = "c"
    suffix = ".h"
    toolchain = Toolchain(
        title="gcc",
        programs=("gcc",),
        model="model.h",
        harness="harness.c",
        build=[
            [
                *("gcc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"),
                # Text longer than C99 promises to support is no fault of the code. The check of
                # indentation takes quadratic time.
                *("-Wno-overlength-strings", "-Wno-misleading-indentation"),
                *("harness.c", "-o", "harness", "-lm"),
            ]
        ],
        run=["./harness"],
        signs={
            "name": r"^static inline [^(]*?\b(\w+)_predict\(",
            "proba": r"^static inline [^(]*_predict_proba\(",
            "nullable": r"^static inline const (?!char)[\w ]+ \*\w+_predict\(",
        },
    )
    layout = Layout(100, "    ", "        ", trailing_operators=True)

    name_casing = snake
    reserved_names = _HEADERS
    keeps_given_name = False

    label_types: ClassVar = {
        "text": "const char *",
        "boolean": "bool",
        "integer": "long",
        "long": "long long",
        "number": "double",
    }
    escape = _octal
    fixes_encoding = False
    tests: ClassVar = {
        "text": comparing(
            "{x}.length == 0",
            "{x}.length != 0",
            "{language.name}_is({x}, {v})",
            "!{language.name}_is({x}, {v})",
            among="{language.name}_among({x}, {v})",
        ),
        "number": comparing(
            "isnan({x})", "!isnan({x})", among="{language.name}_among_numbers({x}, {v})"
        ),
        "boolean": comparing(
            "{x} == {language.prefix}_MISSING", "{x} != {language.prefix}_MISSING"
        ),
    }
    boolean_states = ("{language.prefix}_FALSE", "{language.prefix}_TRUE")

    @property
    def prefix(self) -> str:
        """Begins the name of every constant."""
        return self.name.upper()

    @cached_property
    def conventions(self) -> Conventions:  # type: ignore[override]
        name = self.name
        return Conventions(
            variables=snake,
            functions=lambda parts: snake([name, *parts]),
            constants=lambda parts: shouting([name, *parts]),
            reserved=_KEYWORDS | {"input", "proba"} | {f"{name}_{each}" for each in _MEMBERS},
            function_budget=1000,
        )

    def text(self, value: str) -> str:
        if "\0" in value:
            raise TreegenError(
                f"The text {quote(value)} has a NUL character, which would end a C string. "
                "Remove it from the data."
            )
        # Two question marks may begin a trigraph.
        return super().text(value).replace("??", "?\\?").replace("??", "?\\?")

    def remark(self, condition: Condition) -> str:
        """Shows the text that octal escapes hide."""
        values = [show(value) for term in condition.terms for value in term.values[:3]]
        if self.unicode or condition.terms[0].group or all(map(str.isascii, values)):
            return super().remark(condition)
        return self.comment(f"{condition.input.column}: {', '.join(values)}")

    def rules(self, source: Input) -> list[str]:
        rules = [self.text(source.padding)] if source.reader.padded else []
        if source.reader.marked:
            rules.append(
                f"{self.prefix}_{source.name.upper()}_MISSING" if source.markers else "NULL"
            )
        return rules


TARGET = target_for(C)
