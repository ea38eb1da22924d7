"""A Mermaid flowchart, which GitHub and GitLab draw inside Markdown."""

import re
from collections import defaultdict

from treegen.targets.options import ExportOptions
from treegen.targets.pictures.figure import Drawing, Figure
from treegen.targets.registry import Target
from treegen.targets.rendering import render
from treegen.tree.model import Tree

# Mermaid's default `maxEdges` and `maxTextSize`. It counts text in UTF-16 code units.
MAX_EDGES = 500
MAX_TEXT = 50_000
# Any other ASCII punctuation means something to some version of Mermaid, or to its Markdown.
# An underscore inside a word is the exception.
_SPECIAL = re.compile(
    r"[^\w ,.()/=?'%+\-\x80-\U0010ffff]|(?<![^\W_])_|_(?![^\W_])|%(?=%)|(?<=\d)[.)](?= )|^[-+]"
)


def _label(lines: list[str]) -> str:
    return "<br>".join(_SPECIAL.sub(lambda match: f"#{ord(match[0])};", line) for line in lines)


def _source(figure: Figure, options: ExportOptions) -> str:
    links_by_width = defaultdict(list)
    for position, arrow in enumerate(figure.arrows):
        links_by_width[round(arrow.width)].append(position)
    return render(
        "mermaid/tree.mmd.j2",
        options.template,
        figure=figure,
        label=_label,
        predicted=sorted({box.predicted for box in figure.boxes if box.predicted is not None}),
        links_by_width=dict(sorted(links_by_width.items())),
    )


def _mermaid(tree: Tree, options: ExportOptions) -> str:
    drawing = Drawing(tree, options)
    boxes = MAX_EDGES
    while True:
        figure = drawing.figure(boxes)
        source = _source(figure, options)
        if len(source.encode("utf-16-le")) // 2 <= MAX_TEXT or boxes == 1:
            break
        boxes = boxes * 4 // 5
    drawing.warn_if_folded(figure, f"Mermaid takes {MAX_EDGES} edges and {MAX_TEXT:,} characters")
    return source


TARGET = Target("A Mermaid flowchart for READMEs", ".mmd", _mermaid, reads=("unseen", "draw_depth"))
