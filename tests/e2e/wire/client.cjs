// Drives snod with an official TypeScript client, and prints what it saw as JSON.
// Usage: client.cjs sdk|auto SHIM|URL, where `sdk` is version 1, and `auto` is version 2 negotiating.
const [mode, target] = process.argv.slice(2);

const { Client, StdioClientTransport, StreamableHTTPClientTransport } =
  mode === "sdk"
    ? {
        ...require("@modelcontextprotocol/sdk/client/index.js"),
        ...require("@modelcontextprotocol/sdk/client/stdio.js"),
        ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
      }
    : { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };

async function main() {
  const transport = target.startsWith("http")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, env: { SNO_HOME: process.env.SNO_HOME } });
  let agreed;
  const setVersion = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (version) => {
    agreed = version;
    setVersion?.(version);
  };
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  const call = (name, given) => client.callTool({ name, arguments: given });
  // Once it has the list, the client checks each result against the tool's output schema.
  const { tools } = await client.listTools();
  await client.listResources();
  await client.listResourceTemplates();
  await client.listPrompts();
  const seen = {
    revision: client.getNegotiatedProtocolVersion?.() ?? agreed,
    lists_eval: tools.some((tool) => tool.name === "eval"),
    oversized: await call("eval", { code: "1".repeat(2 ** 21) }).catch((error) => /payload_too_large/.test(error.message)),
    eval: (await call("eval", { code: "2 + 3" })).content[0].text,
    run: (await call("run", { code: 'main = print "hi"; 1' })).structuredContent,
    file: (await call("sno_run", { source_path: "main.sno" })).structuredContent.stdout,
    error: (await call("typecheck", { code: "main = lenght [1]" })).structuredContent.code,
    reference: (await client.readResource({ uri: "synoema://spec/llm_ref" })).contents[0].text.split("\n")[0],
    prompt: (await client.getPrompt({ name: "synoema_codegen" })).messages[0].role,
  };
  await client.close();
  console.log(JSON.stringify(seen));
}

main();
