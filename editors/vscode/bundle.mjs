// Writes dist/: the extension as one file, and the licences of all that went into it.

import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

const packages = new Set();
for (const input of Object.keys(metafile.inputs)) {
  const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input);
  if (folder) {
    packages.add(folder[0]);
  }
}

const licences = [readFileSync("../../LICENSE", "utf8")];
for (const folder of [...packages].sort()) {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) {
    throw new Error(`${name} is bundled, but has no licence file`);
  }
  licences.push(`===== ${name} ${version} =====\n\n${readFileSync(join(folder, file), "utf8")}`);
}
writeFileSync("dist/LICENSES.txt", licences.join("\n"));
