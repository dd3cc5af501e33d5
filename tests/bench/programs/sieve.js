// Sieve: counts the primes up to a limit, crossing out the multiples of each.
function countPrimes(limit) {
  const flags = new Uint8Array(limit + 1).fill(1, 2);
  for (let n = 2; n * n <= limit; n++) {
    if (!flags[n]) continue;
    for (let multiple = n * n; multiple <= limit; multiple += n) flags[multiple] = 0;
  }
  let primes = 0;
  for (let n = 0; n <= limit; n++) primes += flags[n];
  return primes;
}

console.log(String(countPrimes(Number(process.argv[2]))));
