// Word counts: how many words a file has in small letters, how many differ, and the highest count.
const counts = new Map();
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  for (const word of line.toLowerCase().split(/\s+/)) {
    if (word) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
}

let total = 0;
let highest = 0;
for (const count of counts.values()) {
  total += count;
  highest = Math.max(highest, count);
}
console.log(`${total} ${counts.size} ${highest}`);
