"""Chooses where a tree is cut into functions, so that none exceeds a language's budget."""

from treegen.lower.conditions import MOST_INLINE_VALUES, listed_values
from treegen.lower.decisions import Block, Check
from treegen.tree.outcomes import Outcome

# A block's id and the position of one of its arms.
Place = tuple[int, int]

_CALL = 1


def cuts(root: Block, budget: int, proba: bool) -> set[Place]:
    """The places from which the rest of a block becomes a function of its own.

    The budget counts comparisons and the classes that leaves list.
    """

    def leaf_size(leaf: Outcome | None) -> int:
        return len(leaf.probabilities) - leaf.probabilities.count(0) if leaf and proba else 1

    blocks = [root]
    for block in blocks:
        blocks += [body for _, body in block.arms if isinstance(body, Block)]
    places: set[Place] = set()
    sizes: dict[int, int] = {}
    for block in reversed(blocks):
        rest = leaf_size(block.otherwise)
        for position in reversed(range(len(block.arms))):
            check, body = block.arms[position]
            nested = sizes.pop(id(body)) if isinstance(body, Block) else 0
            own = _check_size(check) + (0 if isinstance(body, Block) else leaf_size(body))
            while own + nested + rest > budget and max(nested, rest) > _CALL:
                if nested >= rest:
                    places.add((id(body), 0))
                    nested = _CALL
                else:
                    places.add((id(block), position + 1))
                    rest = _CALL
            rest += own + nested
        sizes[id(block)] = rest
    return places


def _check_size(check: Check) -> int:
    return min(len(listed_values(check)) or 1, MOST_INLINE_VALUES) + (check.if_missing is not None)
