"""ASCII identifiers out of any text, with no two alike."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence

Casing = Callable[[Sequence[str]], str]

# Well inside the 63 characters that C99 promises to tell apart, with room for a suffix.
_LONGEST = 48
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")


def words(text: str) -> list[str]:
    """`MonthlyCharges (€)` gives monthly, charges. Accents drop; so do other scripts."""
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _WORD.findall(plain.strip()[:_LONGEST])


def snake(parts: Sequence[str]) -> str:
    return "_".join(parts).lower()


def shouting(parts: Sequence[str]) -> str:
    return "_".join(parts).upper()


def pascal(parts: Sequence[str]) -> str:
    return "".join(part.capitalize() for part in parts)


def camel(parts: Sequence[str]) -> str:
    return parts[0].lower() + pascal(parts[1:])


def joined(parts: Sequence[str]) -> str:
    return "".join(parts).lower()


class Namespace:
    """Hands out names that differ from each other even with letter case ignored."""

    def __init__(self, reserved: Collection[str]) -> None:
        self._reserved = reserved
        self._taken: set[str] = set()
        self._next_number: dict[str, int] = {}

    def claim(self, parts: Sequence[str], casing: Casing, numbered: bool = False) -> str:
        """The words as a name. It ends in a number if asked to, or if it is taken."""
        if not numbered and casing(parts) in self._reserved:
            parts = [*parts, "value"]
        stem = casing(parts)
        while True:
            number = self._next_number.get(stem, 1)
            self._next_number[stem] = number + 1
            name = casing([*parts, str(number)]) if numbered or number > 1 else stem
            if name.lower() not in self._taken and name not in self._reserved:
                self._taken.add(name.lower())
                return name
