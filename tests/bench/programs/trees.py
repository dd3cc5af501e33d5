"""Trees: builds, walks and frees complete binary trees of depth 14."""

import sys

Tree = tuple["Tree", int, "Tree"] | None


def build(depth: int, label: int) -> Tree:
    if depth == 0:
        return None
    return build(depth - 1, 2 * label), label % 7, build(depth - 1, 2 * label + 1)


def weigh(tree: Tree) -> int:
    if tree is None:
        return 0
    left, value, right = tree
    return weigh(left) + value + weigh(right)


print(sum(weigh(build(14, i)) for i in range(int(sys.argv[1]), 0, -1)))
