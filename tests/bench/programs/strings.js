// Strings: formats 200 words, joins them, changes case, splits and searches.
function pass(k) {
  const items = [];
  for (let n = 1; n <= 200; n++) items.push(`item-${k + n * 37}`);
  let total = 0;
  for (const word of items.join(",").toUpperCase().split(",")) {
    if (word.includes("42")) total += word.length;
  }
  return total;
}

let total = 0;
for (let i = Number(process.argv[2]); i > 0; i--) total += pass(i);
console.log(String(total));
