// List pipelines: range, map, filter, map and sum over 1,000 linked cells.
// Each stage owns its input, so it updates the cells in place.
#include <stdio.h>
#include <stdlib.h>

typedef struct List {
    long head;
    struct List *tail;
} List;

static List *range(long from, long to) {
    List *list = NULL;
    for (long x = to; x >= from; x--) {
        List *cell = malloc(sizeof *cell);
        *cell = (List){x, list};
        list = cell;
    }
    return list;
}

static List *map(long (*f)(long, long), long k, List *list) {
    for (List *cell = list; cell; cell = cell->tail) cell->head = f(cell->head, k);
    return list;
}

static List *filter(int (*keep)(long), List *list) {
    for (List **link = &list; *link;) {
        List *cell = *link;
        if (keep(cell->head)) {
            link = &cell->tail;
        } else {
            *link = cell->tail;
            free(cell);
        }
    }
    return list;
}

static long sum(List *list) {
    long total = 0;
    while (list) {
        List *cell = list;
        total += cell->head;
        list = cell->tail;
        free(cell);
    }
    return total;
}

static long scale(long x, long k) { return x * 3 + k; }
static int not_fifth(long x) { return x % 5 != 0; }
static long wrap(long x, long k) { return x % 1000; }

int main(int argc, char **argv) {
    long total = 0;
    for (long i = atol(argv[1]); i > 0; i--) total += sum(map(wrap, i, filter(not_fifth, map(scale, i, range(1, 1000)))));
    printf("%ld\n", total);
}
