"""What the option groups of reading, learning and export have in common."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from treegen.messages import TreegenError, quote, suggestion

Group = TypeVar("Group", bound="Options")


class Options:
    """Base of a dataclass whose fields are both keyword arguments and command-line options."""

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            name, value = field.name, getattr(self, field.name)
            if (allowed := choices(field.type)) and value not in allowed:
                words = [word for word in allowed if word]
                raise TreegenError(
                    f"--{name.replace('_', '-')} cannot be {quote(value)}. "
                    + suggestion(str(value), words)
                )

    @classmethod
    def keywords(cls) -> list[str]:
        return [field.name for field in fields(cls)]  # type: ignore[arg-type]

    @classmethod
    def pick(cls: type[Group], given: Mapping[str, Any]) -> Group:
        """This group's options, out of keywords that may hold other groups' too."""
        return cls(**{name: given[name] for name in cls.keywords() if name in given})


def choices(annotation: object) -> tuple[str | None, ...]:
    """The values of a `Literal` annotation; nothing for any other."""
    return get_args(annotation) if get_origin(annotation) is Literal else ()
