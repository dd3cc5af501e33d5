// Loads the extension's grammars into the tokenizer that VS Code uses.

const fs = require("node:fs");
const path = require("node:path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");
const { contributes } = require("../package.json");

/** Stands in for the editor's Markdown grammar: quotes, and the fences of other languages. */
const MARKDOWN = {
  scopeName: "text.html.markdown",
  patterns: [
    { name: "markup.quote.markdown", begin: "^> ?", while: "^> ?", patterns: [{ include: "$self" }] },
    { name: "markup.fenced_code.block.markdown", begin: "^(`{3,})", end: "^\\1$" },
  ],
};

async function loadGrammar(scopeName) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    async loadGrammar(wanted) {
      const ours = contributes.grammars.find((grammar) => grammar.scopeName === wanted);
      return ours ? JSON.parse(fs.readFileSync(path.join(__dirname, "..", ours.path), "utf8")) : MARKDOWN;
    },
    getInjections(host) {
      const injected = contributes.grammars.filter((grammar) => grammar.injectTo?.includes(host));
      return injected.map((grammar) => grammar.scopeName);
    },
  });
  return registry.loadGrammar(scopeName);
}

/** The scopes of each UTF-16 unit, outermost first, and how many rules are open at the end. */
function tokenize(grammar, text) {
  const scopes = [];
  let state = textmate.INITIAL;
  let offset = 0;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    scopes.length = offset + line.length;
    for (const token of tokens) {
      scopes.fill(token.scopes, offset + token.startIndex, offset + token.endIndex);
    }
    state = ruleStack;
    offset += line.length + 1;
  }
  return { scopes, open: state.depth - 1 };
}

module.exports = { loadGrammar, tokenize };
