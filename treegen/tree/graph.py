"""Between a `Tree` and the `networkx.DiGraph` that users hold. Only this module knows the keys."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx

from treegen.garbage import collection_paused
from treegen.messages import TreegenError, quote
from treegen.tree.features import Feature, plain
from treegen.tree.labels import branch_label, node_label
from treegen.tree.model import Condition, Node, Range, Tree
from treegen.tree.validation import validated

if TYPE_CHECKING:
    Graph: TypeAlias = nx.DiGraph[int]
else:
    Graph = nx.DiGraph


@collection_paused()
def to_graph(tree: Tree) -> Graph:
    graph = Graph(
        name=tree.name,
        label=tree.label,
        classes=list(tree.classes),
        features=list(tree.features),
        class_weights=tree.class_weights and list(tree.class_weights),
        learning=dict(tree.learning),
        validation=tree.validation,
        validated_as=tree.validation and _fingerprint(tree),
    )
    for key, node in tree.nodes.items():
        attributes: dict[str, Any] = {
            "prediction": node.prediction,
            "counts": list(node.counts),
            "label": node_label(node),
        }
        if node.feature:
            attributes.update(
                feature=node.feature.name,
                gain=node.gain,
                missing=node.missing,
                unlisted=node.unlisted,
            )
        graph.add_node(key, **attributes)
    for key, node in tree.nodes.items():
        for child, condition in node.branches.items():
            graph.add_edge(key, child, condition=condition, label=branch_label(node, child))
    return graph


@collection_paused()
def from_graph(graph: Graph) -> Tree:
    """Validate a graph, which its user may have edited."""
    if not isinstance(graph, nx.DiGraph):
        raise TreegenError(
            f"Expected a tree from treegen.build or treegen.load, not {type(graph).__name__}."
        )
    try:
        tree = validated(_read(graph))
    except KeyError as error:
        raise TreegenError(f"The graph is not a valid tree: it has no {error}.") from error
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise TreegenError(f"The graph is not a valid tree: {error}.") from error
    if tree.validation and graph.graph.get("validated_as") != _fingerprint(tree):
        # The figures are those of the tree before it was edited.
        return replace(tree, validation=None)
    return tree


def _fingerprint(tree: Tree) -> int:
    """Changes with anything that decides a label."""
    decisions = [
        (
            key,
            node.prediction,
            node.feature and node.feature.name,
            node.missing,
            node.unlisted,
            [(child, sorted(condition)) for child, condition in node.branches.items()],
        )
        for key, node in tree.nodes.items()
    ]
    return zlib.crc32(ascii(decisions).encode())


def _read(graph: Graph) -> Tree:
    header = graph.graph
    listed = tuple(map(_read_feature, header["features"]))
    features = {feature.name: feature for feature in listed}
    attributes = graph.nodes
    weights = header.get("class_weights")
    return Tree(
        name=header.get("name", ""),
        label=header["label"],
        classes=tuple(map(plain, header["classes"])),
        features=listed,
        nodes={
            key: _read_node(key, attributes[key], edges, features)
            for key, edges in graph.adjacency()
        },
        class_weights=None if weights is None else tuple(weights),
        learning=dict(header.get("learning", {})),
        validation=header.get("validation"),
    )


def _read_feature(feature: Feature) -> Feature:
    """Edits often take their values from a data frame, and numpy's do not print as literals."""
    if {str, int, float, bool}.issuperset(map(type, feature.categories or ())):
        return feature
    return replace(feature, categories=tuple(map(plain, feature.categories or ())))


def _read_node(
    key: int,
    attributes: Mapping[str, Any],
    edges: Mapping[int, Mapping[str, Any]],
    features: Mapping[str, Feature],
) -> Node:
    if type(key) is not int:
        raise TreegenError(f"node ids are integers, unlike {quote(key)}")
    try:
        # A split whose subtree was cut away is a leaf, whatever attributes it still has.
        if not edges:
            return Node(attributes["prediction"], attributes["counts"])
        return Node(
            attributes["prediction"],
            attributes["counts"],
            features.get(attributes["feature"]),
            attributes.get("gain", 0.0),
            {child: _read_condition(key, edge["condition"]) for child, edge in edges.items()},
            attributes.get("missing"),
            attributes.get("unlisted"),
        )
    except KeyError as error:
        raise TreegenError(f"node {key} or one of its edges has no {error}") from None


def _read_condition(key: int, condition: object) -> Condition:
    if isinstance(condition, Range):
        return Range(float(condition.above), float(condition.up_to))
    if isinstance(condition, frozenset | set):
        return frozenset(map(plain, condition))
    raise TreegenError(f"each edge of node {key} needs a set or a treegen.Range as its condition")
