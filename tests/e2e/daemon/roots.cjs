// Offers folders as roots through the official client, and runs the `main.sno` that a search finds in each.
// Usage: roots.cjs SHIM FOLDER...
const { pathToFileURL } = require("node:url");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ListRootsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

async function main(shim, ...folders) {
  const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: { listChanged: true } } });
  const uris = [...folders.map((folder) => pathToFileURL(folder).href), "file:///no/such/folder"];
  client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: uris.map((uri) => ({ uri })) }));
  await client.connect(new StdioClientTransport({ command: shim, env: { SNO_HOME: process.env.SNO_HOME } }));
  // Once it has the list, the client checks each result against the tool's output schema.
  await client.listTools();
  const call = async (name, given) => (await client.callTool({ name, arguments: given })).structuredContent;
  await call("session_info", {});
  const { matches } = await call("search_code", { query: "file_read" });
  for (const source_path of matches.map((match) => match.file).sort()) {
    process.stdout.write((await call("sno_run", { source_path })).stdout);
  }
  await client.close();
}

main(...process.argv.slice(2));
