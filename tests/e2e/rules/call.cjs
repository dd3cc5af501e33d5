// Makes the calls in a file, one a line, and prints each result or `trap`. Imports print themselves.
const fs = require("node:fs");

const [modulePath, callsPath] = process.argv.slice(2);
const logged = (name) => (...args) => {
  console.log([name, ...args].join(" "));
  return 1n;
};
const sno = Object.fromEntries(["gpio_mode", "gpio_read", "gpio_write", "sleep"].map((name) => [name, logged(name)]));
const { exports: rules } = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(modulePath)), { sno });

// An i64 must be given as a BigInt and nothing else may be, so a wrong signature throws.
const argument = (word) => ({ true: 1, false: 0 })[word] ?? (word.includes(".") ? Number(word) : BigInt(word));
const shown = (value) => (typeof value === "number" ? (["false", "true"][value] ?? value) : (value ?? "()"));

for (const line of fs.readFileSync(callsPath, "utf8").split("\n")) {
  const [name, ...words] = line.split(" ");
  try {
    console.log(String(shown(rules[name](...words.map(argument)))));
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError && error.message === "unreachable")) throw error;
    console.log("trap");
  }
}
