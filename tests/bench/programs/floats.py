"""Floats: escape times over the Mandelbrot set, 1,000 points a row."""

import sys


def escape(cx: float, cy: float) -> int:
    x = y = 0.0
    n = 0
    while n < 200 and x * x + y * y <= 4.0:
        x, y = x * x - y * y + cx, 2.0 * x * y + cy
        n += 1
    return n


def main(size: int) -> int:
    total = 0
    for i in range(size):
        cy = 2.0 * i / size - 1.0
        total += sum(escape(column * 0.003 - 2.0, cy) for column in range(1000))
    return total


print(main(int(sys.argv[1])))
