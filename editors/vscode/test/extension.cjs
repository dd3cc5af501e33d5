// Activates the bundle out of a packed .vsix, which is unpacked in $EXTENSION, with the real sno of $SNO.
// tests/e2e/source_tools/editors.rs runs this, in a home and a working directory of its own.

const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { setTimeout: sleep } = require("node:timers/promises");
const { CancellationTokenSource, Editor, Position, Uri } = require("./editor.cjs");

const { EXTENSION, SNO, SNO_HOME, HOME } = process.env;
const PATIENCE_MS = 120_000;
const PATH_SETTING = "synoema.path";

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

function linkSno(folder) {
  fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(SNO, path.join(folder, "sno"));
  return path.join(folder, "sno");
}

/** An editor with one empty folder open, on a machine that has `sno` only where the setting says. */
function setUp(context) {
  const editor = new Editor();
  const root = fs.mkdtempSync(path.resolve("projet é "));
  editor.folders = [root];
  editor.userSettings[PATH_SETTING] = SNO;
  process.env.PATH = "";
  context.after(() => editor.extension.deactivate());
  return { editor, root };
}

async function eventually(editor, check) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!check()) {
    assert.ok(Date.now() < deadline, `gave up waiting for ${check}\n${editor.log.join("\n")}`);
    await sleep(10);
  }
}

function started(editor) {
  return editor.log.flatMap((line) => /^Starting (.*) lsp$/.exec(line)?.[1] ?? []);
}

/** Gives a command, and does with its task what the editor would. */
async function perform(editor, command, argument) {
  await editor.commands.get(command)(argument);
  assert.deepEqual(editor.errors, []);
  const { process: program, args, options } = editor.tasks.pop().execution;
  return spawnSync(program, args, { ...options, encoding: "utf8" }).stdout;
}

async function assertRefused(editor, command, reason) {
  await editor.commands.get(command)();
  assert.match(editor.errors.pop(), reason);
  assert.deepEqual(editor.tasks, []);
}

test("the real client gets diagnostics and definitions, also after a restart", async (context) => {
  const { editor, root } = setUp(context);
  const library = write(path.join(root, "maße.sno"), "\ndouble n = n * 2\n");
  const main = write(path.join(root, "main.sno"), "main = 1\n");
  const document = await editor.open(main, 'import "maße.sno"\nmain = ("😀", double nothing)\n');
  await editor.activate(EXTENSION);
  const declared = require(path.join(EXTENSION, "package.json")).contributes.commands;
  assert.ok(declared.every(({ command }) => editor.commands.has(command)));

  for (const starts of [1, 2]) {
    assert.equal(started(editor).length, starts);
    await eventually(editor, () => editor.diagnostics.get(main)?.length > 0);
    assert.deepEqual(editor.diagnostics.get(main)[0].range.start, new Position(1, 21));
    const { token } = new CancellationTokenSource();
    const provider = editor.providers.get("registerDefinitionProvider");
    const [found] = [await provider.provideDefinition(document, new Position(1, 14), token)].flat();
    assert.equal((found.uri ?? found.targetUri).fsPath, library);
    const colours = editor.providers.get("registerDocumentSemanticTokensProvider");
    const { data } = await colours.provideDocumentSemanticTokens(document, token);
    assert.ok(data[0] + data[1] > 0, "the first token is a name, since `import` is left to the grammar");
    await editor.commands.get("synoema.restartServer")();
  }
  assert.deepEqual(editor.errors, []);
});

test("sno is looked for in the setting, on PATH, in SNO_HOME and in ~/.sno", async (context) => {
  const { editor, root } = setUp(context);
  editor.userSettings = {};
  // Neither a relative entry of PATH nor a file that cannot be run counts.
  linkSno(path.resolve("relative"));
  write(path.join(root, "plain/sno"), "");
  process.env.PATH = `relative:${root}/plain:${root}/bin`;
  await editor.activate(EXTENSION);
  assert.match(editor.errors.pop(), /not on PATH.*install\.sh.*synoema\.path/);

  for (const folder of [`${HOME}/.sno/bin`, `${SNO_HOME}/bin`, `${root}/bin`]) {
    const program = linkSno(folder);
    await editor.commands.get("synoema.restartServer")();
    assert.equal(started(editor).at(-1), program);
  }
  const configure = (value) => {
    editor.userSettings[PATH_SETTING] = value;
    return editor.events.onDidChangeConfiguration.fire({ affectsConfiguration: (key) => key === PATH_SETTING });
  };
  await configure("~/.sno/bin/sno");
  assert.equal(started(editor).at(-1), `${HOME}/.sno/bin/sno`);
  assert.deepEqual(editor.errors, []);

  await configure(root);
  assert.match(editor.errors.pop(), /synoema\.path is ".*", which is not a program/);
  const older = write(path.join(root, "older"), "#!/bin/sh\nexit 2\n");
  fs.chmodSync(older, 0o755);
  await configure(older);
  assert.match(editor.errors.pop(), /older has no language server.*Install a newer sno/);
});

test("an untrusted workspace does not choose the program, and runs nothing", async (context) => {
  const { editor, root } = setUp(context);
  const own = linkSno(path.join(root, "tools"));
  editor.isTrusted = false;
  editor.workspaceSettings[PATH_SETTING] = own;
  await editor.open(write(path.join(root, "main.sno"), "main = 1\n"));
  await editor.activate(EXTENSION);
  for (const command of ["synoema.runFile", "synoema.testFile", "synoema.testProject"]) {
    await assertRefused(editor, command, /Restricted Mode/);
  }
  editor.userSettings[PATH_SETTING] = "tools/sno";
  await assertRefused(editor, "synoema.restartServer", /not a program/);
  assert.deepEqual(started(editor), [SNO]);

  editor.isTrusted = true;
  editor.workspaceSettings[PATH_SETTING] = "tools/sno";
  await editor.events.onDidGrantWorkspaceTrust.fire();
  assert.deepEqual(started(editor), [SNO, own]);
  assert.equal(await perform(editor, "synoema.runFile"), "1\n");
});

test("running saves the file and its imports, and its name stays text", async (context) => {
  const { editor, root } = setUp(context);
  await editor.activate(EXTENSION);
  await assertRefused(editor, "synoema.runFile", /Open a \.sno file/);
  const main = write(path.join(root, "-a b; $(echo c) `d` 'e\" *.sno"), "main = 0\n");
  const document = await editor.open(main, 'import "answer.sno"\nmain = answer\n');
  await editor.open(write(path.join(root, "answer.sno"), "answer = 0\n"), "answer = 42\n");
  const notes = await editor.open(write(path.join(root, "notes.txt"), ""), "unsaved");
  await assertRefused(editor, "synoema.runFile", /Open a \.sno file/);
  assert.equal(await perform(editor, "synoema.runFile", Uri.file(main)), "42\n");
  assert.ok(notes.isDirty);

  editor.active = Object.assign(document, { isDirty: true, save: async () => false });
  await assertRefused(editor, "synoema.runFile", /could not be saved/);
  document.isDirty = false;
  await editor.open(write(path.join(root, "${env:HOME}.sno"), "main = 1\n"));
  await assertRefused(editor, "synoema.runFile", /would expand/);

  editor.active = { uri: Uri.parse("untitled:1"), languageId: "synoema", isUntitled: true };
  await editor.commands.get("synoema.runFile")();
  assert.deepEqual([editor.tasks, editor.errors], [[], []]);
  editor.saveAs = main;
  assert.equal(await perform(editor, "synoema.runFile"), "42\n");
});

test("tests run for the file, the nearest project, or the folder", async (context) => {
  const { editor, root } = setUp(context);
  const oneTest = 'test "holds" = true\n';
  const [outer, inner] = ["a.sno", "app/src/b.sno", "app/c.sno"].map((file) => write(path.join(root, file), oneTest));
  write(path.join(root, "app/sno.toml"), "[dependencies]\n");
  await editor.activate(EXTENSION);
  assert.match(await perform(editor, "synoema.testProject"), /^3 passed/m);
  await editor.open(inner);
  assert.match(await perform(editor, "synoema.testFile"), /^1 passed/m);
  assert.match(await perform(editor, "synoema.testProject"), /^2 passed/m);
  await editor.open(outer);
  assert.match(await perform(editor, "synoema.testProject"), /^3 passed/m);

  editor.active = undefined;
  editor.folders = [root, path.dirname(inner)];
  assert.match(await perform(editor, "synoema.testProject"), /^1 passed/m);
  editor.folders = [];
  await assertRefused(editor, "synoema.testProject", /no project/);
});
