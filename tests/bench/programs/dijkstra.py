"""Dijkstra: adds up the distances from node 0, in a graph with four pseudo-random edges from each node."""

import sys
from heapq import heappop, heappush


def connect(nodes: int) -> list[tuple[int, int]]:
    edges = []
    seed = 1
    for _ in range(nodes * 4):
        edges.append((seed % nodes, 1 + seed // nodes % 100))
        seed = seed * 48271 % 2147483647
    return edges


def search(nodes: int) -> list[int]:
    edges = connect(nodes)
    best = [-1] * nodes
    best[0] = 0
    queue = [(0, 0)]
    while queue:
        distance, node = heappop(queue)
        if distance > best[node]:
            continue
        for target, weight in edges[node * 4 : node * 4 + 4]:
            total = distance + weight
            if best[target] < 0 or total < best[target]:
                best[target] = total
                heappush(queue, (total, target))
    return best


print(sum(max(0, distance) for distance in search(int(sys.argv[1]))))
