// Floats: escape times over the Mandelbrot set, 1,000 points a row.
function escape(cx, cy) {
  let x = 0;
  let y = 0;
  let n = 0;
  for (; n < 200 && x * x + y * y <= 4.0; n++) {
    const next = x * x - y * y + cx;
    y = 2.0 * x * y + cy;
    x = next;
  }
  return n;
}

function main(size) {
  let total = 0;
  for (let i = 0; i < size; i++) {
    const cy = (2.0 * i) / size - 1.0;
    for (let column = 0; column < 1000; column++) total += escape(column * 0.003 - 2.0, cy);
  }
  return total;
}

console.log(String(main(Number(process.argv[2]))));
