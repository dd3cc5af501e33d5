// Runs a WASI command in Node, with the working directory open to it: node wasi.cjs FILE [ARGS]
const { readFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { WASI } = require("node:wasi");

// With fast calls, Node 22 can crash in a WASI call of a module whose memory has grown by tens of megabytes.
setFlagsFromString("--no-turbo-fast-api-calls");

const args = process.argv.slice(2);
const preopens = process.env.NO_FOLDERS ? {} : { ".": "." };
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens, returnOnExit: true });
const compiled = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = wasi.start(new WebAssembly.Instance(compiled, wasi.getImportObject()));
