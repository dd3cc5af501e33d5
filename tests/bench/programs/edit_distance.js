// Edit distance: compares two pseudo-random texts of four letters, one row of the table at a time.
function text(size, seed) {
  const letters = new Int32Array(size);
  for (let i = 0; i < size; i++, seed = (seed * 48271) % 2147483647) letters[i] = seed % 4;
  return letters;
}

function distance(a, b) {
  let above = Int32Array.from({ length: b.length + 1 }, (_, j) => j);
  let row = new Int32Array(b.length + 1);
  for (let i = 1; i <= a.length; i++) {
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const change = above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(change, above[j] + 1, row[j - 1] + 1);
    }
    [above, row] = [row, above];
  }
  return above[b.length];
}

const size = Number(process.argv[2]);
console.log(String(distance(text(size, 1), text(size, 2))));
