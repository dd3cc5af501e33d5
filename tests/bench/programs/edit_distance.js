// Edit distance: compares two pseudo-random texts of four letters, in one row of the table.
function text(size, seed) {
  const letters = new Int32Array(size);
  for (let i = 0; i < size; i++, seed = (seed * 48271) % 2147483647) letters[i] = seed % 4;
  return letters;
}

function distance(a, b) {
  const row = Int32Array.from({ length: b.length }, (_, j) => j + 1);
  for (let i = 0; i < a.length; i++) {
    const letter = a[i];
    let diagonal = i;
    let left = i + 1;
    for (let j = 0; j < b.length; j++) {
      const above = row[j];
      const change = diagonal + (letter === b[j] ? 0 : 1);
      left = row[j] = Math.min(change, above + 1, left + 1);
      diagonal = above;
    }
  }
  return row[b.length - 1];
}

const size = Number(process.argv[2]);
console.log(String(distance(text(size, 1), text(size, 2))));
