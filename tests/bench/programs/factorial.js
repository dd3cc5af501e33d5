// Factorial: multiplies one number at a time, then counts and adds up the decimal digits.
function factorial(n) {
  let total = 1n;
  for (let k = 1; k <= n; k++) total *= BigInt(k);
  return total;
}

const digits = factorial(Number(process.argv[2])).toString();
let sum = 0;
for (const digit of digits) sum += Number(digit);
console.log(`${digits.length} ${sum}`);
