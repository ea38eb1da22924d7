"""The saved model: JSON with one feature or node per line, so that changes diff well."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from treegen.files import replacing
from treegen.garbage import collection_paused
from treegen.messages import TreegenError, quote
from treegen.tree.features import Feature
from treegen.tree.labels import listed_values
from treegen.tree.model import Condition, Node, Range, Tree, Validation
from treegen.tree.validation import validated

FORMAT = "treegen"
VERSION = 1
MAX_BYTES = 1 << 30

# `float` takes care of the numpy numbers that an edit may have put into counts.
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=float).encode


def save(tree: Tree, path: Path) -> None:
    content = dumps(tree).encode()
    with replacing(path) as file:
        file.write(content)


@collection_paused()
def dumps(tree: Tree) -> str:
    header = {
        "format": FORMAT,
        "version": VERSION,
        "name": tree.name,
        "label": tree.label,
        "classes": tree.classes,
        "class_weights": tree.class_weights,
        "learning": dict(tree.learning),
        "validation": tree.validation and asdict(tree.validation),
    }
    lists = {
        "features": map(_feature_record, tree.features),
        "nodes": map(_node_record, tree.nodes, tree.nodes.values()),
    }
    entries = [f'  "{key}": {_encode(value)}' for key, value in header.items()]
    for key, records in lists.items():
        lines = ",\n    ".join(map(_encode, records))
        entries.append(f'  "{key}": [\n    {lines}\n  ]' if lines else f'  "{key}": []')
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _feature_record(feature: Feature) -> dict[str, object]:
    values = ((field, getattr(feature, field.name)) for field in fields(feature))
    return {field.name: value for field, value in values if value != field.default}


def _node_record(key: int, node: Node) -> dict[str, object]:
    record: dict[str, object] = {"id": key, "prediction": node.prediction, "counts": node.counts}
    if feature := node.feature:
        record["feature"] = feature.name
        record["gain"] = node.gain
        record["missing"] = node.missing
        if feature.categories is not None:
            record["unlisted"] = node.unlisted
        record["branches"] = [_branch_record(node, child) for child in node.branches]
    return record


def _branch_record(split: Node, child: int) -> dict[str, object]:
    condition = split.branches[child]
    record: dict[str, object] = {"to": child}
    if not isinstance(condition, Range):
        record["values"] = listed_values(split, child)
        return record
    if condition.above > -math.inf:
        record["above"] = condition.above
    if condition.up_to < math.inf:
        record["up_to"] = condition.up_to
    return record


@collection_paused()
def load(path: Path) -> Tree:
    document = _document(path)
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise TreegenError(
            f"{path} has model format {version}, and this treegen reads up to {VERSION}. "
            "Upgrade treegen to open it."
        )
    try:
        if version != VERSION:
            raise TreegenError(f"{quote(version)} is not a format version")
        return validated(_read_tree(document))
    except KeyError as error:
        raise _damaged(path, f"{error} is missing") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise _damaged(path, str(error)) from error


def _document(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TreegenError(f"{path} is larger than a model may be ({MAX_BYTES >> 30} GiB).")
        content = path.read_bytes()
    except OSError as error:
        raise TreegenError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in content[:100]:
            raise _damaged(path, f"it is not valid JSON ({error})") from error
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise TreegenError(
            f"{path} is not a treegen model. Make one with: treegen build TABLE --save MODEL.json"
        )
    return document


def _damaged(path: Path, problem: str) -> TreegenError:
    return TreegenError(
        f"{path} is a damaged model: {problem}. Restore the file, or build it again with --save."
    )


def _read_tree(document: Mapping[str, Any]) -> Tree:
    features = tuple(Feature(**_with_tuples(record)) for record in document["features"])
    by_name = {feature.name: feature for feature in features}
    nodes = {_node_id(record["id"]): _read_node(record, by_name) for record in document["nodes"]}
    if len(nodes) < len(document["nodes"]):
        raise TreegenError("two nodes share an id")
    weights, validation = document["class_weights"], document["validation"]
    return Tree(
        name=document["name"],
        label=document["label"],
        classes=tuple(document["classes"]),
        features=features,
        nodes=nodes,
        class_weights=None if weights is None else tuple(weights),
        learning=document["learning"],
        validation=None if validation is None else Validation(**_with_tuples(validation)),
    )


def _with_tuples(record: Mapping[str, Any]) -> dict[str, Any]:
    def frozen(value: object) -> object:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {key: frozen(value) for key, value in record.items()}


def _node_id(value: object) -> int:
    if type(value) is not int:
        raise TreegenError(f"node ids are integers, unlike {quote(value)}")
    return value


def _read_node(record: Mapping[str, Any], features: Mapping[str, Feature]) -> Node:
    if not record.get("branches"):
        return Node(record["prediction"], record["counts"])
    branches: dict[int, Condition] = {}
    for branch in record["branches"]:
        if "values" not in branch:
            bounds = branch.get("above", -math.inf), branch.get("up_to", math.inf)
            branches[_node_id(branch["to"])] = Range(*map(float, bounds))
        elif isinstance(branch["values"], list):
            branches[_node_id(branch["to"])] = frozenset(branch["values"])
    if len(branches) < len(record["branches"]):
        raise TreegenError(f"node {record['id']} has a repeated or malformed branch")
    return Node(
        record["prediction"],
        record["counts"],
        features.get(record["feature"]),
        record["gain"],
        branches,
        record["missing"],
        record.get("unlisted"),
    )
