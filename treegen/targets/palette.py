"""The colours of classes, in pictures and on the page."""

from itertools import cycle, islice

# Okabe and Ito's set, then darker ones of Paul Tol's: both were made for colour-blind readers.
# No larger set stays distinct, so colours repeat, and a class is always named beside its colour.
_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
    "#332288", "#882255", "#999933", "#777777",
)  # fmt: skip


def class_colours(classes: int) -> list[str]:
    return list(islice(cycle(_COLOURS), classes))


def tint(colour: str) -> str:
    """The colour thinned with white, so that dark text reads on it."""
    return "#" + bytes(255 - (255 - part) // 5 for part in bytes.fromhex(colour[1:])).hex()
