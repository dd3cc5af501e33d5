// Floats: escape times over the Mandelbrot set, 1,000 points a row.
#include <stdio.h>
#include <stdlib.h>

static long escape(double cx, double cy) {
    double x = 0, y = 0;
    long n = 0;
    for (; n < 200 && x * x + y * y <= 4.0; n++) {
        double next = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next;
    }
    return n;
}

int main(int argc, char **argv) {
    long size = atol(argv[1]), total = 0;
    for (long i = 0; i < size; i++) {
        double cy = 2.0 * i / size - 1.0;
        for (long column = 0; column < 1000; column++) total += escape(column * 0.003 - 2.0, cy);
    }
    printf("%ld\n", total);
}
