"""Trees and rows that the tests of several outputs share."""

import math
import random

from tests.trees import (
    AWKWARD_TEXT,
    EXTREME_DOUBLES,
    Leaf,
    Split,
    bushy_tree,
    chain_tree,
    make_tree,
    wide_tree,
)
from treegen.targets import registry
from treegen.targets.options import ExportOptions
from treegen.tree.features import Feature

# Each means something to Graphviz, Mermaid, Markdown, HTML or a spreadsheet.
MARKUP = [
    "\\N", "\\G", "&lt;", "&#65;", "a<b", "<b>x</b>", "<!--", "**x**", "_x_", "a_b_c", "[x](y)",
    "`x`", "~~x~~", "$$x$$", "fa:fa-car", "end", "%%", "%%{init: {}}%%", "1. x", "- x", "# x",
    "a\\nb", "a\\|b", "a;b", "@x", "-1+1", "http://a.test/_x_", "style a:#f;", "x (y)",
    "> x", "---",
]  # fmt: skip
TEXTS = sorted({*AWKWARD_TEXT, *MARKUP})

GIANTS = {
    "bushy": lambda: bushy_tree(50_000),
    "chain": lambda: chain_tree(1100),
    "wide": lambda: wide_tree(3000),
}


def export(tree, target, **options):
    return registry.find(target).render(tree, ExportOptions(**options))


def fan(texts, name="c"):
    """One branch for each text, which is also that branch's class."""
    feature = Feature(name, "text", tuple(texts))
    branches = [({text}, Leaf([int(text == other) for other in texts])) for text in texts]
    return make_tree(Split(feature, branches), texts, label=name)


def random_rows(tree, count):
    """Rows of known, unseen, missing and boundary values."""
    rng = random.Random(0)
    numbers = [math.nextafter(x, side) for x in EXTREME_DOUBLES for side in (x, 1.7e308)]
    unseen = {"text": ["never seen"], "number": [77], "boolean": []}

    def cell(feature):
        if rng.random() < 0.15:
            return None
        return rng.choice([*(feature.categories or numbers), *unseen[feature.type]])

    return [{feature.name: cell(feature) for feature in tree.features} for _ in range(count)]
