// Sorting: a top-down merge sort of 5,000 pseudo-random numbers in linked cells, relinked in place.
function randoms(n, seed) {
  let list = null;
  for (; n > 0; n--, seed = (seed * 48271) % 2147483647) list = { head: (seed % 100000) | 0, tail: list };
  return list;
}

function merge(xs, ys) {
  const start = { head: 0, tail: null };
  let end = start;
  while (xs !== null && ys !== null) {
    if (xs.head <= ys.head) {
      end = end.tail = xs;
      xs = xs.tail;
    } else {
      end = end.tail = ys;
      ys = ys.tail;
    }
  }
  end.tail = xs ?? ys;
  return start.tail;
}

function mergeSort(list) {
  if (list === null || list.tail === null) return list;
  let left = null;
  let right = null;
  while (list !== null) {
    const cell = list;
    list = cell.tail;
    cell.tail = right;
    right = left;
    left = cell;
  }
  return merge(mergeSort(left), mergeSort(right));
}

function checksum(list) {
  let hash = 0;
  for (; list !== null; list = list.tail) hash = (hash * 31 + list.head) % 1000003;
  return hash;
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += checksum(mergeSort(randoms(5000, i)));
console.log(String(total));
