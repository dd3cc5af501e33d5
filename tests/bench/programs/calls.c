// Calls: doubly recursive Fibonacci numbers.
#include <stdio.h>
#include <stdlib.h>

static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) total += fib(23 + i % 5);
    printf("%ld\n", total);
}
