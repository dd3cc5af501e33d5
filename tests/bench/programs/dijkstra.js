// Dijkstra: adds up the distances from node 0, in a graph with four pseudo-random edges from each node.
const precedes = (a, b) => a.distance < b.distance || (a.distance === b.distance && a.node < b.node);

function push(queue, entry) {
  let at = queue.length;
  for (; at > 0 && precedes(entry, queue[(at - 1) >> 1]); at = (at - 1) >> 1) queue[at] = queue[(at - 1) >> 1];
  queue[at] = entry;
}

function pop(queue) {
  const least = queue[0];
  const last = queue.pop();
  if (queue.length === 0) return least;
  let at = 0;
  for (let child = 1; child < queue.length; at = child, child = 2 * at + 1) {
    if (child + 1 < queue.length && precedes(queue[child + 1], queue[child])) child++;
    if (!precedes(queue[child], last)) break;
    queue[at] = queue[child];
  }
  queue[at] = last;
  return least;
}

function sumOfDistances(nodes) {
  const targets = new Int32Array(nodes * 4);
  const weights = new Int32Array(nodes * 4);
  for (let i = 0, seed = 1; i < nodes * 4; i++, seed = (seed * 48271) % 2147483647) {
    targets[i] = seed % nodes;
    weights[i] = 1 + (Math.floor(seed / nodes) % 100);
  }
  const best = new Int32Array(nodes).fill(-1);
  best[0] = 0;
  const queue = [{ distance: 0, node: 0 }];
  while (queue.length > 0) {
    const { distance, node } = pop(queue);
    if (distance > best[node]) continue;
    for (let i = node * 4; i < node * 4 + 4; i++) {
      const target = targets[i];
      const total = distance + weights[i];
      if (best[target] < 0 || total < best[target]) {
        best[target] = total;
        push(queue, { distance: total, node: target });
      }
    }
  }
  return best.reduce((sum, distance) => sum + Math.max(0, distance), 0);
}

console.log(String(sumOfDistances(Number(process.argv[2]))));
