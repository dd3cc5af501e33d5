// Sieve: counts the primes up to a limit, crossing out the multiples of each.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    (void)argc;
    long limit = atol(argv[1]), primes = 0;
    bool *flags = malloc(limit + 1);
    memset(flags, true, limit + 1);
    flags[0] = flags[1] = false;
    for (long n = 2; n * n <= limit; n++) {
        if (!flags[n]) continue;
        for (long multiple = n * n; multiple <= limit; multiple += n) flags[multiple] = false;
    }
    for (long n = 0; n <= limit; n++) primes += flags[n];
    printf("%ld\n", primes);
    free(flags);
}
