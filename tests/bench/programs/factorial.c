// link: -lgmp
// Factorial: multiplies one number at a time, then counts and adds up the decimal digits.
#include <gmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    mpz_t total;
    mpz_init_set_ui(total, 1);
    for (long k = 1, n = atol(argv[1]); k <= n; k++) mpz_mul_ui(total, total, k);
    char *digits = mpz_get_str(NULL, 10, total);
    long sum = 0;
    for (char *digit = digits; *digit; digit++) sum += *digit - '0';
    printf("%zu %ld\n", strlen(digits), sum);
}
