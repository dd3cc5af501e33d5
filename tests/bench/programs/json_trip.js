// JSON round trip: parses a file, writes it again, and counts the orders and the characters.
const orders = JSON.parse(require("fs").readFileSync(process.argv[2], "utf8"));
console.log(`${orders.length} ${JSON.stringify(orders).length}`);
