"""The colours of classes, in pictures and on the page."""

from itertools import cycle, islice

# Okabe and Ito's set, then darker ones of Paul Tol's: both were made for colour-blind readers.
# No larger set stays distinct to them, so a class is always named beside its colour.
_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
    "#332288", "#882255", "#999933", "#777777",
)  # fmt: skip


def class_colours(classes: int) -> list[str]:
    """Past the basic colours come their paler forms, and then the colours repeat."""
    pale = [_thinned(colour, 0.45) for colour in _COLOURS]
    return list(islice(cycle([*_COLOURS, *pale]), classes))


def tint(colour: str) -> str:
    """A background on which dark text reads well."""
    return _thinned(colour, 0.2)


def _thinned(colour: str, strength: float) -> str:
    parts = bytes.fromhex(colour.removeprefix("#"))
    return "#" + bytes(255 - round((255 - part) * strength) for part in parts).hex()
