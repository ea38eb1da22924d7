"""A validated tree: the form in which every part of treegen reads and builds a graph."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from treegen.tree.features import Feature, Value

ROOT = 0


class Range(NamedTuple):
    """The numbers with `above < x <= up_to`. An infinite end is no bound at all."""

    above: float = -math.inf
    up_to: float = math.inf


# An edge that only missing values take has the empty set, whatever the feature's type.
Condition = frozenset[Value] | Range


@dataclass(slots=True)
class Node:
    """A leaf, or a split if it has branches."""

    prediction: Value
    # Training rows per class, in the order of the tree's classes.
    counts: Sequence[float]
    feature: Feature | None = None
    gain: float = 0.0
    # Child id to condition. Ranges ascend and cover every number.
    branches: dict[int, Condition] = field(default_factory=dict)
    # The children that missing values and unlisted categories go to.
    # With None, the row stops here and takes this node's own prediction.
    missing: int | None = None
    unlisted: int | None = None


@dataclass(frozen=True)
class Validation:
    """How the tree's learner did on rows that it had not seen."""

    method: str
    accuracy: float
    # The accuracy of always guessing the most common class.
    baseline: float
    # (leaves, accuracy), by ascending leaves.
    curve: tuple[tuple[int, float], ...] = ()
    # Rows by true class, then by predicted class.
    confusion: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True)
class Tree:
    """The whole model."""

    # The data file's name without folder or extension, or "". Generated names default to it.
    name: str
    label: str
    classes: tuple[Value, ...]
    features: tuple[Feature, ...]
    # By id. After validation they are in depth-first order, parents first.
    nodes: dict[int, Node]
    class_weights: tuple[float, ...] | None = None
    # The settings that it was learned with, such as "algorithm".
    learning: Mapping[str, Value | None] = field(default_factory=dict)
    validation: Validation | None = None

    def agreeing(self, node: Node) -> float:
        """The node's training rows that have its predicted class."""
        return node.counts[self.class_positions[node.prediction]]

    @cached_property
    def leaves(self) -> list[int]:
        return [key for key, node in self.nodes.items() if not node.branches]

    @cached_property
    def parents(self) -> dict[int, int]:
        return {child: key for key, node in self.nodes.items() for child in node.branches}

    @cached_property
    def depths(self) -> dict[int, int]:
        depths = {ROOT: 0}
        for key, node in self.nodes.items():
            for child in node.branches:
                depths[child] = depths[key] + 1
        return depths

    @cached_property
    def class_positions(self) -> dict[Value, int]:
        return {value: position for position, value in enumerate(self.classes)}

    @cached_property
    def used_features(self) -> tuple[Feature, ...]:
        """The features that some node splits on: the only ones that a prediction needs."""
        names = {node.feature.name for node in self.nodes.values() if node.feature}
        return tuple(feature for feature in self.features if feature.name in names)
