"""The boxes and arrows of a diagram, whichever program draws them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from treegen.messages import counted, warn
from treegen.targets.captions import Branch, Caption, captions
from treegen.targets.options import ExportOptions
from treegen.targets.palette import class_colours, tint
from treegen.targets.pictures.folding import visible_nodes
from treegen.targets.pictures.wrapping import width, wrap, wrap_group
from treegen.tree.model import ROOT, Tree
from treegen.tree.rules import rule_numbers
from treegen.tree.wording import legible, members, percent, support

_THINNEST, _THICKEST = 1, 7
# In Latin letters: about what a page holds in one line, when the picture is shrunk a little.
_PAGE_WIDTH = 170
_BOX_WIDTH = 19


class Swatch(NamedTuple):
    """A class. `name` is lines of text."""

    name: list[str]
    colour: str
    tint: str


@dataclass(slots=True)
class Box:
    id: str
    # "folded" stands for a subtree, or for some of a split's branches.
    kind: Literal["split", "leaf", "folded"]
    title: list[str]
    details: list[str]
    # The position of its class, and the share of each class that has rows here.
    predicted: int
    shares: dict[int, float]


class Arrow(NamedTuple):
    source: str
    target: str
    label: list[str]
    width: float


@dataclass
class Figure:
    label: list[str]
    classes: list[Swatch]
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)

    @property
    def sideways(self) -> bool:
        """Whether the tips are too wide for a page side by side, and so are stacked instead."""
        labels = {arrow.target: arrow.label for arrow in self.arrows}
        tips = [box.title + labels.get(box.id, []) for box in self.boxes if box.kind != "split"]
        return sum(max(_BOX_WIDTH, *map(width, lines)) for lines in tips) > _PAGE_WIDTH


class Drawing:
    """Draws one tree, with as many boxes as a renderer can take."""

    def __init__(self, tree: Tree, options: ExportOptions) -> None:
        self.tree = tree
        self.depth = options.draw_depth
        self.unseen_null = options.unseen == "null"
        self.rules = rule_numbers(tree)
        self.leaves = Counter(tree.leaves)
        for key in reversed(tree.nodes):
            if key != ROOT:
                self.leaves[tree.parents[key]] += self.leaves[key]

    def figure(self, boxes: int | None = None) -> Figure:
        tree = self.tree
        visible = visible_nodes(tree, self.depth, boxes)
        colours = zip(tree.classes, class_colours(len(tree.classes)), strict=True)
        swatches = [Swatch(wrap(legible(value)), colour, tint(colour)) for value, colour in colours]
        figure = Figure(wrap(legible(tree.label)), swatches)
        partly_shown = []
        stops = False
        for caption in captions(tree, self.unseen_null, visible):
            children = tree.nodes[caption.id].branches
            hidden = [child for child in children if child not in visible]
            is_open = len(hidden) < len(children)
            figure.boxes.append(self._box(caption, is_open))
            if caption.branch:
                label = _arrow_label(caption.branch)
                figure.arrows.append(
                    self._arrow(caption.parent, figure.boxes[-1], label, [caption.id])
                )
            if is_open and hidden:
                partly_shown.append((caption.id, hidden))
            stops = stops or (is_open and caption.stops)
        for key, hidden in partly_shown:
            figure.boxes.append(self._remainder(key, hidden))
            label = [counted(len(hidden), "more branch", "more branches")]
            figure.arrows.append(self._arrow(key, figure.boxes[-1], label, hidden))
        if stops:
            figure.footnotes.append("“else” answers a missing or other value that no branch takes.")
        if self.unseen_null:
            figure.footnotes.append("A value that training never saw gets no prediction.")
        return figure

    def warn_if_folded(self, figure: Figure, reason: str) -> None:
        whole = len(visible_nodes(self.tree, self.depth))
        if len(figure.boxes) < whole:
            warn(
                f"The picture folds {whole:,} nodes into {len(figure.boxes):,}: {reason}. Choose "
                "the levels with --draw-depth, or see the whole tree with --target html."
            )

    def _box(self, caption: Caption, is_open: bool) -> Box:
        key, node = caption.id, self.tree.nodes[caption.id]
        predicted = self.tree.class_positions[node.prediction]
        shares = _shares(node.counts)
        if caption.feature is None:
            rule = f" · rule {self.rules[key]}" if key in self.rules else ""
            title = wrap(caption.prediction)
            return Box(f"n{key}", "leaf", title, [caption.rows + rule], predicted, shares)
        details = self._mixture(node.counts)
        if not is_open:
            title = [*wrap(caption.feature), f"+ {counted(self.leaves[key], 'leaf', 'leaves')}"]
            return Box(f"n{key}", "folded", title, details, predicted, shares)
        if caption.stops:
            details += wrap(f"else {caption.prediction}")
        return Box(f"n{key}", "split", wrap(caption.feature), details, predicted, shares)

    def _remainder(self, key: int, hidden: list[int]) -> Box:
        rows = (self.tree.nodes[child].counts for child in hidden)
        counts = [sum(column) for column in zip(*rows, strict=True)]
        title = [f"+ {counted(sum(self.leaves[child] for child in hidden), 'leaf', 'leaves')}"]
        largest = counts.index(max(counts))
        return Box(f"rest{key}", "folded", title, self._mixture(counts), largest, _shares(counts))

    def _mixture(self, counts: Sequence[float]) -> list[str]:
        """`14 rows · 64% yes`, on two lines if it is long."""
        rows, most = sum(counts), max(counts)
        if not rows:
            return [support(rows)]
        share = f"{percent(most / rows)} {legible(self.tree.classes[counts.index(most)])}"
        line = wrap(f"{support(rows)} · {share}")
        return line if len(line) == 1 else [support(rows), *wrap(share)]

    def _arrow(self, source: int | None, box: Box, label: list[str], ends: list[int]) -> Arrow:
        nodes = self.tree.nodes
        share = sum(sum(nodes[end].counts) for end in ends) / (sum(nodes[ROOT].counts) or 1)
        thickness = _THINNEST + (_THICKEST - _THINNEST) * min(share, 1)
        return Arrow(f"n{source}", box.id, label, round(thickness, 1))


def _shares(counts: Sequence[float]) -> dict[int, float]:
    rows = sum(counts)
    return {position: count / rows for position, count in enumerate(counts) if count}


def _arrow_label(branch: Branch) -> list[str]:
    if len(branch.values) > 1:
        lines = wrap_group(members(branch.values))
    else:
        lines = wrap(legible(branch.values[0]) if branch.values else branch.label)
    return [*lines, f"(or {branch.also})"] if branch.also else lines
