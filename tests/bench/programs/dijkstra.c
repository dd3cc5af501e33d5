// Dijkstra: adds up the distances from node 0, in a graph with four pseudo-random edges from each node.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    long target, weight;
} Edge;

typedef struct {
    long distance, node;
} Entry;

static Entry *queue;
static long queued;

static bool precedes(Entry a, Entry b) {
    return a.distance < b.distance || (a.distance == b.distance && a.node < b.node);
}

static void push(Entry entry) {
    long at = queued++;
    for (; at > 0 && precedes(entry, queue[(at - 1) / 2]); at = (at - 1) / 2) queue[at] = queue[(at - 1) / 2];
    queue[at] = entry;
}

static Entry pop(void) {
    Entry least = queue[0], last = queue[--queued];
    long at = 0;
    for (long child = 1; child < queued; at = child, child = 2 * at + 1) {
        if (child + 1 < queued && precedes(queue[child + 1], queue[child])) child++;
        if (!precedes(queue[child], last)) break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return least;
}

int main(int argc, char **argv) {
    (void)argc;
    long nodes = atol(argv[1]), sum = 0;
    Edge *edges = malloc(nodes * 4 * sizeof *edges);
    for (long i = 0, seed = 1; i < nodes * 4; i++, seed = seed * 48271 % 2147483647)
        edges[i] = (Edge){seed % nodes, 1 + seed / nodes % 100};
    long *best = malloc(nodes * sizeof *best);
    for (long node = 0; node < nodes; node++) best[node] = -1;
    queue = malloc((nodes * 4 + 1) * sizeof *queue);
    best[0] = 0;
    push((Entry){0, 0});
    while (queued > 0) {
        Entry next = pop();
        if (next.distance > best[next.node]) continue;
        for (long i = next.node * 4; i < next.node * 4 + 4; i++) {
            long target = edges[i].target, total = next.distance + edges[i].weight;
            if (best[target] < 0 || total < best[target]) {
                best[target] = total;
                push((Entry){total, target});
            }
        }
    }
    for (long node = 0; node < nodes; node++) sum += best[node] > 0 ? best[node] : 0;
    printf("%ld\n", sum);
}
