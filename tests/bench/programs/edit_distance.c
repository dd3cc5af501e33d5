// Edit distance: compares two pseudo-random texts of four letters, in one row of the table.
#include <stdio.h>
#include <stdlib.h>

static long *text(long size, long seed) {
    long *letters = malloc(size * sizeof *letters);
    for (long i = 0; i < size; i++, seed = seed * 48271 % 2147483647) letters[i] = seed % 4;
    return letters;
}

static long min(long a, long b) { return b < a ? b : a; }

int main(int argc, char **argv) {
    (void)argc;
    long size = atol(argv[1]);
    long *a = text(size, 1), *b = text(size, 2);
    long *row = malloc(size * sizeof *row);
    for (long j = 0; j < size; j++) row[j] = j + 1;
    for (long i = 0; i < size; i++) {
        long letter = a[i], diagonal = i, left = i + 1;
        for (long j = 0; j < size; j++) {
            long above = row[j], change = diagonal + (letter == b[j] ? 0 : 1);
            left = row[j] = min(min(change, above + 1), left + 1);
            diagonal = above;
        }
    }
    printf("%ld\n", row[size - 1]);
}
