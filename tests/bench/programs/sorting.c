// Sorting: a top-down merge sort of 5,000 pseudo-random numbers in linked cells, relinked in place.
#include <stdio.h>
#include <stdlib.h>

typedef struct List {
    long head;
    struct List *tail;
} List;

static List *randoms(long n, long seed) {
    List *list = NULL;
    for (; n > 0; n--, seed = seed * 48271 % 2147483647) {
        List *cell = malloc(sizeof *cell);
        *cell = (List){seed % 100000, list};
        list = cell;
    }
    return list;
}

static List *merge(List *xs, List *ys) {
    List *merged, **link = &merged;
    while (xs && ys) {
        if (xs->head <= ys->head) {
            *link = xs;
            xs = xs->tail;
        } else {
            *link = ys;
            ys = ys->tail;
        }
        link = &(*link)->tail;
    }
    *link = xs ? xs : ys;
    return merged;
}

static List *merge_sort(List *list) {
    if (!list || !list->tail) return list;
    List *left = NULL, *right = NULL;
    while (list) {
        List *cell = list;
        list = cell->tail;
        cell->tail = right;
        right = left;
        left = cell;
    }
    return merge(merge_sort(left), merge_sort(right));
}

static long checksum(List *list) {
    long hash = 0;
    while (list) {
        List *cell = list;
        hash = (hash * 31 + cell->head) % 1000003;
        list = cell->tail;
        free(cell);
    }
    return hash;
}

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) total += checksum(merge_sort(randoms(5000, i)));
    printf("%ld\n", total);
}
