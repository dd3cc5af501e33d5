"""Records: a ball in a box, where each step gives a new record."""

import sys

Ball = tuple[int, int, int, int, int]


def step(ball: Ball) -> Ball:
    x, y, dx, dy, bounces = ball
    next_x, next_y = x + dx, y + dy
    if next_x < 0 or next_x > 1000:
        return x, y, -dx, dy, bounces + 1
    if next_y < 0 or next_y > 700:
        return x, y, dx, -dy, bounces + 1
    return next_x, next_y, dx, dy, bounces


def throw(k: int) -> int:
    ball = (k % 1000, k % 700, k % 13 + 1, k % 7 + 1, 0)
    for _ in range(10000):
        ball = step(ball)
    x, y, _, _, bounces = ball
    return x + y + bounces


print(sum(throw(i) for i in range(int(sys.argv[1]), 0, -1)))
