// Log extraction: takes five fields from each request in a log, and adds up some of them.
const request = /(\d+\.\d+\.\d+\.\d+) "(GET|POST|PUT) (\S+) [^"]*" (\d{3}) (\d+)ms/;

let requests = 0;
let failures = 0;
let characters = 0;
let totalTime = 0;
for (const line of require("fs").readFileSync(process.argv[2], "utf8").split("\n")) {
  const found = request.exec(line);
  if (!found) continue;
  const [, address, method, path, status, time] = found;
  requests++;
  if (method === "POST" && status >= "500") failures++;
  characters += address.length + path.length;
  totalTime += Number(time);
}
console.log(`${requests} ${failures} ${characters} ${totalTime}`);
