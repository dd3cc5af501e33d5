// Closures: composes 100 capturing functions into one, and calls it 100 times.
const affine = (a, b) => (x) => (a * x + b) % 65521;
const after = (f, g) => (x) => g(f(x));

function round(k) {
  let f = affine(1, 0);
  for (let n = 99; n > 0; n--) f = after(f, affine(n + 1, k % 1000));
  let total = 0;
  for (let x = 100; x > 0; x--) total += f(x);
  return total;
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += round(i);
console.log(String(total));
