// Calls: doubly recursive Fibonacci numbers.
function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function main(size) {
  let total = 0;
  for (let i = size; i > 0; i--) total += fib(23 + (i % 5));
  return total;
}

console.log(String(main(Number(process.argv[2]))));
