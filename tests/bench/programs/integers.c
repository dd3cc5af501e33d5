// Integer loops: the lengths of Collatz sequences.
#include <stdio.h>
#include <stdlib.h>

static long collatz(long n) {
    long count = 0;
    for (; n != 1; count++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return count;
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) total += collatz(i % 50000 + 1);
    printf("%ld\n", total);
}
