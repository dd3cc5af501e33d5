// List pipelines: range, map, filter, map and sum over 1,000 linked cells.
function range(from, to) {
  let list = null;
  for (let x = to; x >= from; x--) list = { head: x, tail: list };
  return list;
}

function map(f, list) {
  const start = { head: 0, tail: null };
  for (let end = start; list !== null; list = list.tail) end = end.tail = { head: f(list.head), tail: null };
  return start.tail;
}

function filter(keep, list) {
  const start = { head: 0, tail: null };
  for (let end = start; list !== null; list = list.tail) {
    if (keep(list.head)) end = end.tail = { head: list.head, tail: null };
  }
  return start.tail;
}

function sum(list) {
  let total = 0;
  for (; list !== null; list = list.tail) total += list.head;
  return total;
}

function pipeline(k) {
  const scaled = map((x) => x * 3 + k, range(1, 1000));
  return sum(map((x) => x % 1000, filter((x) => x % 5 !== 0, scaled)));
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += pipeline(i);
console.log(String(total));
