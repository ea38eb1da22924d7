"""Go: one package per tree."""

from typing import ClassVar

from treegen.lower.names import camel, joined, pascal
from treegen.lower.program import Conventions
from treegen.targets.languages.language import Language, Toolchain, comparing, word_set
from treegen.targets.languages.layout import Layout
from treegen.targets.languages.spelling import code_point_escape
from treegen.targets.languages.target import target_for

_KEYWORDS = word_set("""
    break case chan const continue default defer else fallthrough for func go goto if import
    interface map package range return select struct switch type var
""")
# Packages of these names cannot be imported, or hide a built-in name or a common package.
_COMMON = word_set("""
    any append bool byte bytes cap close complex copy delete documentation error errors false fmt
    init int len main make math max min new nil os panic print real rune sort strconv string strings
    time true
""")


class Go(Language):
    title = "Go"
    summary = "Go package"
    folder = "go"
    suffix = ".go"
    toolchain = Toolchain(
        title="go",
        programs=("go",),
        model="model.go",
        harness="harness_test.go",
        build=[
            ["go", "mod", "init", "harness"],
            ["go", "test", "-c", "-vet=off", "-o", "harness"],
        ],
        run=["./harness"],
        signs={
            "package": r"^package (\w+)",
            "proba": r"^func PredictProba\(",
            "nullable": r"^func Predict\(.*\) \(.*bool\)",
        },
        environment={"GO111MODULE": "on", "GOWORK": "off", "GOFLAGS": ""},
    )
    layout = Layout(90, "\t", "\t", trailing_operators=True)

    # Fields are exported, so they begin with a capital and are never keywords.
    conventions = Conventions(
        variables=pascal, functions=camel, constants=camel, reserved=(), function_budget=1000
    )
    # No underscores: a file that ends in `_test` or `_linux` is left out of builds.
    name_casing = joined
    reserved_names = _KEYWORDS | _COMMON
    keeps_given_name = False
    reserved_packages = _KEYWORDS

    label_types: ClassVar = {
        "text": "string",
        "boolean": "bool",
        "integer": "int",
        "long": "int64",
        "number": "float64",
    }
    escape = code_point_escape
    variable = "in.{}"
    tests: ClassVar = {
        "text": comparing('{x} == ""', '{x} != ""', among="{v}[{x}]"),
        "number": comparing("math.IsNaN({x})", "!math.IsNaN({x})", among="{v}[{x}]"),
        "boolean": comparing("{x} == Missing", "{x} != Missing"),
    }
    boolean_states = ("False", "True")


TARGET = target_for(Go)
