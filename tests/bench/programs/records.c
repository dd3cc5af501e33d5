// Records: a ball in a box, where each step gives a new record.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long x, y, dx, dy, bounces;
} Ball;

static Ball step(Ball b) {
    long x = b.x + b.dx, y = b.y + b.dy;
    if (x < 0 || x > 1000) return (Ball){b.x, b.y, -b.dx, b.dy, b.bounces + 1};
    if (y < 0 || y > 700) return (Ball){b.x, b.y, b.dx, -b.dy, b.bounces + 1};
    return (Ball){x, y, b.dx, b.dy, b.bounces};
}

int main(int argc, char **argv) {
    long total = 0;
    for (long k = atol(argv[1]); k > 0; k--) {
        Ball ball = {k % 1000, k % 700, k % 13 + 1, k % 7 + 1, 0};
        for (long n = 10000; n > 0; n--) ball = step(ball);
        total += ball.x + ball.y + ball.bounces;
    }
    printf("%ld\n", total);
}
