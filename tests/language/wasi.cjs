// Runs a WASI command in Node, with the working directory open to it: node wasi.cjs FILE [ARGS]
const { readFileSync } = require("node:fs");
const { WASI } = require("node:wasi");

const args = process.argv.slice(2);
const preopens = process.env.NO_FOLDERS ? {} : { ".": "." };
const wasi = new WASI({ version: "preview1", args, env: process.env, preopens, returnOnExit: true });
const compiled = new WebAssembly.Module(readFileSync(args[0]));
process.exitCode = wasi.start(new WebAssembly.Instance(compiled, wasi.getImportObject()));
