"""Contraction trees: from an order of elimination, and improved by simulated annealing."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

type Scope = frozenset[int]


@dataclass
class Node:
    """A given table, which has a position, or the contraction of two children."""

    scope: Scope
    children: list["Node"]
    position: int = -1


def _size(scope: Scope, levels: Sequence[int]) -> float:
    return float(math.prod(levels[v] for v in scope))


def from_order(scopes: Sequence[Scope], levels: Sequence[int], order: Sequence[int]) -> Node:
    """Joins the tables that hold each variable two at a time, the smallest product first."""
    live = [Node(scope, [], i) for i, scope in enumerate(scopes)]
    holders = Counter(v for scope in scopes for v in scope)

    def join(a: Node, b: Node) -> Node:
        live[:] = [node for node in live if node is not a and node is not b]
        holders.subtract([*a.scope, *b.scope])
        live.append(Node(frozenset(v for v in a.scope | b.scope if holders[v]), [a, b]))
        holders.update(live[-1].scope)
        return live[-1]

    for variable in order:
        while len(bucket := [node for node in live if variable in node.scope]) > 1:
            pairs = ((a, b) for i, a in enumerate(bucket) for b in bucket[:i])
            join(*min(pairs, key=lambda pair: _size(pair[0].scope | pair[1].scope, levels)))
    while len(live) > 1:
        join(live[0], live[1])
    return live[0]


def inner_nodes(root: Node) -> list[Node]:
    """Every contraction, each after its children."""
    nodes = [root]
    for node in nodes:
        nodes.extend(node.children)
    return [node for node in reversed(nodes) if node.children]


def anneal(root: Node, levels: Sequence[int], write_cost: float, sweeps: int) -> None:
    """Rotates ((a b) c) into ((a c) b) at random, to lower products + write_cost * entries."""
    rng = random.Random(0)

    def cost(a: Scope, b: Scope, c: Scope, middle: Scope) -> float:
        products = _size(a | b, levels) + _size(middle | c, levels)
        return products + write_cost * _size(middle, levels)

    nodes = inner_nodes(root)
    for sweep in range(sweeps):
        coldness = 3 + 12 * sweep / sweeps
        for node in nodes:
            side = rng.getrandbits(1)
            middle, c = node.children[side], node.children[1 - side]
            if not middle.children:
                continue
            a, b = middle.children[:: rng.choice((1, -1))]
            scope = (a.scope | c.scope) & (b.scope | node.scope)
            before = cost(a.scope, b.scope, c.scope, middle.scope)
            if (before / cost(a.scope, c.scope, b.scope, scope)) ** coldness > rng.random():
                middle.scope, middle.children = scope, [a, c]
                node.children = [middle, b]


def path(root: Node, count: int) -> list[tuple[int, ...]]:
    """The tree as an opt_einsum path over `count` tables."""
    live = list(range(count))
    steps: list[tuple[int, ...]] = []
    for number, node in enumerate(inner_nodes(root), count):
        steps.append(tuple(live.index(child.position) for child in node.children))
        for child in node.children:
            live.remove(child.position)
        node.position = number
        live.append(number)
    return steps or [(0,)]


def largest(root: Node, levels: Sequence[int]) -> float:
    """The entries of the largest table that the tree makes."""
    return max((_size(node.scope, levels) for node in inner_nodes(root)), default=1)
