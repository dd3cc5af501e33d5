// Tests the grammars. tests/language/grammar.rs runs this, with programs and their real tokens on standard input.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { loadGrammar, tokenize } = require("./textmate.cjs");

const programs = JSON.parse(fs.readFileSync(0, "utf8"));

/** For each kind of token, how the innermost scope of each of its characters starts. */
const SCOPES = [
  ["Keyword", /^(keyword\.(control|other)|storage)\./],
  ["True False", /^constant\.language\./],
  ["Lower", /^(variable\.other|entity\.name\.function|keyword\.operator\.linear)\./],
  ["Underscore", /^variable\.language\./],
  ["Upper", /^entity\.name\.(type|namespace)\./],
  ["Int", /^constant\.numeric\.integer\./],
  ["Float", /^constant\.numeric\.float\./],
  ["Char", /^(string\.quoted\.single|constant\.character\.escape)\./],
  ["Str", /^(string\.quoted\.(double|triple)|constant\.character\.escape)\./],
  ["StrOpen StrMiddle StrClose", /^(string\.quoted\.double|constant\.character\.escape|punctuation\.definition\.template)/],
  ["Format", /^constant\.other\.format\./],
  ["Operator Equals Arrow LeftArrow Question Backslash Bar DotDot Ellipsis", /^keyword\.operator\./],
  ["OpenParen CloseParen OpenBracket CloseBracket OpenBrace CloseBrace", /^punctuation\.bracket\./],
  ["Comma Dot", /^punctuation\.(separator|accessor)\./],
  ["LineComment", /^comment\.line\.(double-dash|shebang|marker)\./],
  ["DocComment", /^(comment\.line|keyword\.other)\.documentation\./],
  ["BlockComment", /^comment\.block\./],
];
const scopeOfKind = new Map(SCOPES.flatMap(([kinds, scope]) => kinds.split(" ").map((kind) => [kind, scope])));

/** A TextMate grammar sees one line at a time, and only their neighbours say what these lines are. */
const UNDECIDABLE = [
  "exports::names_that_cannot_be_exported: the Keyword export is variable.other.sno in:   export (inner)",
  "exports::export_is_still_a_name: the Lower export is keyword.control.import.sno in: export (a, b)",
];

/** The UTF-16 offset of each byte offset at which a character starts. */
function unitOffsets(text) {
  const offsets = [0];
  let [bytes, units] = [0, 0];
  for (const character of text) {
    bytes += Buffer.byteLength(character);
    units += character.length;
    offsets[bytes] = units;
  }
  return offsets;
}

function disagreements({ name, text, tokens }, scopes) {
  const offsets = unitOffsets(text);
  const found = [];
  for (const [kind, start, end] of tokens) {
    for (let at = offsets[start]; at < offsets[end]; at++) {
      if (text[at] !== "\n" && !scopeOfKind.get(kind).test(scopes[at].at(-1))) {
        const line = text.slice(text.lastIndexOf("\n", at) + 1).split("\n")[0];
        found.push(`${name}: the ${kind} ${text.slice(offsets[start], offsets[end])} is ${scopes[at].at(-1)} in: ${line}`);
        break;
      }
    }
  }
  return found;
}

/** The innermost scope where `part` first occurs in `text`. */
function scopeAt(grammar, text, part) {
  return tokenize(grammar, text).scopes[text.indexOf(part)].at(-1);
}

test("every token has the scope of its kind, and no scope stays open", async (context) => {
  const grammar = await loadGrammar("source.sno");
  const faults = [];
  const kinds = new Set();
  let count = 0;
  for (const program of programs) {
    const { scopes, open } = tokenize(grammar, program.text);
    // Only these two may span lines, so only they may stay open in a text that does not parse.
    const mayStayOpen = !program.tokens && /\{-|"""/.test(program.text);
    if (open > 0 && !mayStayOpen) {
      faults.push(`${program.name} leaves a scope open`);
    }
    if (program.tokens) {
      faults.push(...disagreements(program, scopes));
      program.tokens.forEach(([kind]) => kinds.add(kind));
      count += program.tokens.length;
    }
  }
  assert.deepEqual(faults.slice(0, 40), UNDECIDABLE);
  const unseen = [...scopeOfKind.keys()].filter((kind) => !kinds.has(kind));
  assert.deepEqual(unseen, []);
  const parsed = programs.filter((program) => program.tokens).length;
  assert.ok(parsed > 0.8 * programs.length);
  context.diagnostic(`${count} tokens in the ${parsed} of ${programs.length} texts that parse`);
});

test("what the lexer does not tell apart", async () => {
  const grammar = await loadGrammar("source.sno");
  for (const [text, part, scope] of [
    ["area : Shape -> Int", "area", "entity.name.function.sno"],
    ['greet "a=b" {x = 1} = 2', "greet", "entity.name.function.sno"],
    ["area x == 2", "area", "variable.other.sno"],
    ["main = Clock.hours 2", "Clock", "entity.name.namespace.sno"],
    ["close : Fd -o ()", "o (", "keyword.operator.linear.sno"],
    ["f n o = n -o", "-o", "keyword.operator.sno"],
    ["--- example: f 1 == 2", "example", "keyword.other.documentation.sno"],
    ['s = "a\\u{3bb}b"', "3bb", "constant.character.escape.sno"],
    ['s = "a\\qb"', "q", "invalid.illegal.escape.sno"],
    ['s = """a\\n${b}"""', "b}", "string.quoted.triple.sno"],
    ['s = "a${b}"', "${", "punctuation.definition.template-expression.begin.sno"],
    ["n = 12abc", "12", "invalid.illegal.number.sno"],
  ]) {
    assert.equal(scopeAt(grammar, text, part), scope, text);
  }
});

test("a half-typed line does not colour the next", async () => {
  const grammar = await loadGrammar("source.sno");
  const line = 'f x = case g "a\\n${? x -> {a = [\'c\']}.a : h "${x:>3}"}" of A -> 1';
  for (let length = 0; length <= line.length; length++) {
    const text = `${line.slice(0, length)}\nnext = 1`;
    const { scopes, open } = tokenize(grammar, text);
    assert.deepEqual([scopes.at(-1), open], [["source.sno", "constant.numeric.integer.sno"], 0], text);
  }
});

test("Markdown fences marked sno hold Synoema, and end at their fence", async () => {
  const grammar = await loadGrammar("text.html.markdown");
  for (const text of [
    "```sno\nmain = 42\n```\nafter",
    "```sno file=a.sno\n\nmain = 42\n```\nafter",
    "  ~~~~ Synoema\n  main = 42 {- open\n  ~~~~~\nafter",
    '```sno\nmain = 42 + """\n```\nafter',
    "> ```sno\n> main = 42\n> ```\n\nafter",
  ]) {
    assert.equal(scopeAt(grammar, text, "42"), "constant.numeric.integer.sno", text);
    assert.ok(tokenize(grammar, text).scopes[text.indexOf("42")].includes("meta.embedded.block.sno"), text);
    assert.equal(scopeAt(grammar, text, "after"), "text.html.markdown", text);
  }
  for (const text of ["```snobol\nmain = 42\n```", "````text\n```sno\nmain = 42\n```\n````"]) {
    assert.equal(scopeAt(grammar, text, "42"), "markup.fenced_code.block.markdown", text);
  }
});
