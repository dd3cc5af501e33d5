// Integer loops: the lengths of Collatz sequences.
function collatz(n) {
  let count = 0;
  for (; n !== 1; count++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
  return count;
}

function main(size) {
  let total = 0;
  for (let i = size; i > 0; i--) total += collatz((i % 50000) + 1);
  return total;
}

console.log(String(main(Number(process.argv[2]))));
