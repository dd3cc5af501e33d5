"""Maps: counts 20,000 pseudo-random keys in an ordered map (an AVL tree, updated in place)."""

from __future__ import annotations

import sys
from dataclasses import dataclass


@dataclass(slots=True)
class Node:
    key: int
    value: int
    left: Node | None = None
    right: Node | None = None
    height: int = 1


def height(node: Node | None) -> int:
    return node.height if node else 0


def measure(node: Node) -> Node:
    node.height = 1 + max(height(node.left), height(node.right))
    return node


def rotate_right(node: Node) -> Node:
    top = node.left
    assert top
    node.left = top.right
    top.right = measure(node)
    return measure(top)


def rotate_left(node: Node) -> Node:
    top = node.right
    assert top
    node.right = top.left
    top.left = measure(node)
    return measure(top)


def balance(node: Node) -> Node:
    left, right = node.left, node.right
    lean = height(left) - height(right)
    if lean > 1 and left:
        if height(left.left) < height(left.right):
            node.left = rotate_left(left)
        return rotate_right(node)
    if lean < -1 and right:
        if height(right.right) < height(right.left):
            node.right = rotate_right(right)
        return rotate_left(node)
    return measure(node)


def insert(node: Node | None, key: int, value: int) -> Node:
    if node is None:
        return Node(key, value)
    if key == node.key:
        node.value = value
        return node
    if key < node.key:
        node.left = insert(node.left, key, value)
    else:
        node.right = insert(node.right, key, value)
    return balance(node)


def get(node: Node | None, key: int) -> int:
    while node and node.key != key:
        node = node.left if key < node.key else node.right
    return node.value if node else 0


def count(seed: int) -> int:
    counts = None
    total = 0
    for _ in range(20000):
        key = seed % 5000
        seen = get(counts, key)
        counts = insert(counts, key, seen + 1)
        total += seen
        seed = seed * 48271 % 2147483647
    return total


print(sum(count(i) for i in range(int(sys.argv[1]), 0, -1)))
