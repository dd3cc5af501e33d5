// Runs JavaScript programs in one process, and records the values that they print. See README.md.

const fs = require("node:fs");
const util = require("node:util");
const vm = require("node:vm");

const TIMEOUT_MS = 5000;

function describeNumber(number) {
  return Number.isSafeInteger(number) ? ["int", String(number)] : ["float", String(number)];
}

function describe(value) {
  if (value === null || value === undefined) return null;
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "boolean") return value;
  if (typeof value === "number") return describeNumber(value);
  if (typeof value === "bigint") return ["int", String(value)];
  if (Array.isArray(value)) return ["list", Array.from(value, describe)];
  if (util.types.isSet(value)) return ["set", Array.from(value, describe)];
  const entries = (pairs) => ["dict", Array.from(pairs, (pair) => pair.map(describe))];
  if (util.types.isMap(value)) return entries(value);
  if (Object.prototype.toString.call(value) === "[object Object]") return entries(Object.entries(value));
  return ["other", util.inspect(value)];
}

// A context for each program would take most of the time, so they share one, which is swept after each.
const context = vm.createContext({});

function run(program) {
  const pieces = [];
  const log = (...values) => {
    const hasFormat = values.length > 1 && typeof values[0] === "string" && /%[sdifjoOc%]/.test(values[0]);
    (hasFormat ? [util.format(...values)] : values).forEach((value, place) => {
      if (place > 0) pieces.push(" ");
      pieces.push({ text: util.format(value).toWellFormed(), value: describe(value) });
    });
    pieces.push("\n");
  };
  Object.assign(context, { console: { log }, module: { exports: {} } });
  try {
    vm.runInContext(`(function () {${program}\n})()`, context, { timeout: TIMEOUT_MS });
    return pieces;
  } catch {
    return null;
  } finally {
    for (const name of Object.keys(context)) delete context[name];
  }
}

process.stdout.write(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map(run)));
