// Edit distance: compares two pseudo-random texts of four letters, one row of the table at a time.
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
    long *above = malloc((size + 1) * sizeof *above), *row = malloc((size + 1) * sizeof *row);
    for (long j = 0; j <= size; j++) above[j] = j;
    for (long i = 1; i <= size; i++) {
        row[0] = i;
        for (long j = 1; j <= size; j++) {
            long change = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
            row[j] = min(min(change, above[j] + 1), row[j - 1] + 1);
        }
        long *filled = row;
        row = above;
        above = filled;
    }
    printf("%ld\n", above[size]);
}
