// A small stand-in for the `vscode` module: enough for the bundle, and for the real language client inside it.

const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const url = require("node:url");

class Disposable {
  constructor(dispose = () => {}) {
    this.dispose = dispose;
  }
}

class EventEmitter {
  listeners = new Set();
  event = (listener, self) => {
    const bound = listener.bind(self);
    this.listeners.add(bound);
    return new Disposable(() => this.listeners.delete(bound));
  };
  fire(value) {
    return Promise.all([...this.listeners].map((listener) => listener(value)));
  }
  dispose() {}
}

class CancellationTokenSource {
  token = { isCancellationRequested: false, onCancellationRequested: new EventEmitter().event };
  cancel() {
    this.token.isCancellationRequested = true;
  }
  dispose() {}
}

class Uri {
  constructor(text) {
    this.text = text;
    this.scheme = text.split(":")[0];
    this.fsPath = this.scheme === "file" ? url.fileURLToPath(text) : text;
  }
  static parse = (text) => new Uri(text);
  static file = (file) => new Uri(url.pathToFileURL(file).href);
  toString() {
    return this.text;
  }
}

/** A class that keeps its arguments as these fields. */
function record(...fields) {
  return class {
    constructor(...values) {
      fields.forEach((field, index) => (this[field] = values[index]));
    }
  };
}

const Position = record("line", "character");

class Range {
  constructor(startLine, startCharacter, endLine, endCharacter) {
    this.start = new Position(startLine, startCharacter);
    this.end = new Position(endLine, endCharacter);
  }
}

/** Makes a member that `known` lacks when it is first asked for. */
function withDefaults(known, make) {
  return new Proxy(known, {
    get(target, name) {
      if (!(name in target)) {
        target[name] = make(String(name));
      }
      return target[name];
    },
  });
}

/** What the test sets and reads, and the module that shows it to the extension. */
class Editor {
  isTrusted = true;
  userSettings = {};
  workspaceSettings = {};
  folders = [];
  documents = [];
  active = undefined;
  /** Where the user saves an untitled document, if anywhere. */
  saveAs = undefined;

  commands = new Map();
  providers = new Map();
  diagnostics = new Map();
  errors = [];
  log = [];
  tasks = [];
  events = withDefaults({}, () => new EventEmitter());

  /** Loads a fresh copy of the bundle. */
  async activate(folder) {
    const main = require.resolve(folder);
    const load = Module._load;
    const api = this.api();
    Module._load = (name, ...rest) => (name === "vscode" ? api : load(name, ...rest));
    delete require.cache[main];
    this.extension = require(main);
    Module._load = load;
    await this.extension.activate({ subscriptions: [] });
  }

  /** Opens a file, with `text` as its unsaved contents if that is given. */
  async open(file, text) {
    const document = {
      uri: Uri.file(file),
      fileName: file,
      languageId: file.endsWith(".sno") ? "synoema" : "plaintext",
      version: 1,
      isDirty: text !== undefined,
      getText: () => text ?? fs.readFileSync(file, "utf8"),
      async save() {
        fs.writeFileSync(file, document.getText());
        document.isDirty = false;
        return true;
      },
    };
    this.documents.push(document);
    this.active = document;
    await this.events.onDidOpenTextDocument.fire(document);
    return document;
  }

  namespace(known) {
    return withDefaults(known, (name) => {
      if (/^on(Did|Will)/.test(name)) {
        return this.events[name].event;
      }
      if (name.startsWith("register")) {
        return (_selector, provider) => {
          this.providers.set(name, provider);
          return new Disposable(() => this.providers.delete(name));
        };
      }
      return undefined;
    });
  }

  workspace() {
    const editor = this;
    const folders = () => this.folders.map((folder) => ({ uri: Uri.file(folder), name: path.basename(folder) }));
    return this.namespace({
      get isTrusted() {
        return editor.isTrusted;
      },
      get workspaceFolders() {
        return editor.folders.length > 0 ? folders() : undefined;
      },
      textDocuments: this.documents,
      notebookDocuments: [],
      getWorkspaceFolder: (uri) => folders().find((folder) => `${uri.fsPath}/`.startsWith(`${folder.uri.fsPath}/`)),
      // Unlike VS Code, this shows an untrusted workspace's settings, so the extension's own guard is what is tested.
      getConfiguration: () => ({
        get: (key, otherwise) => this.workspaceSettings[key] ?? this.userSettings[key] ?? otherwise,
        inspect: (key) => ({ globalValue: this.userSettings[key], workspaceValue: this.workspaceSettings[key] }),
      }),
      createFileSystemWatcher: () => this.namespace(new Disposable()),
      openTextDocument: async (uri) => this.documents.find((document) => document.uri.text === uri.text),
      save: async () => this.saveAs && Uri.file(this.saveAs),
    });
  }

  window() {
    const editor = this;
    const write = (line) => this.log.push(line);
    return this.namespace({
      get activeTextEditor() {
        return editor.active && { document: editor.active };
      },
      visibleTextEditors: [],
      tabGroups: this.namespace({ all: [] }),
      createOutputChannel: () =>
        this.namespace({ info: write, warn: write, error: write, debug: write, trace: write, show() {}, dispose() {} }),
      showErrorMessage: async (message) => void this.errors.push(message),
      showWorkspaceFolderPick: async () => ({ uri: Uri.file(this.folders.at(-1)) }),
    });
  }

  api() {
    const kinds = ["QuickFix", "Refactor", "RefactorExtract", "RefactorInline", "RefactorRewrite", "Source"];
    const known = {
      __esModule: true,
      version: "1.91.0",
      env: { appName: "a test", language: "en" },
      workspace: this.workspace(),
      window: this.window(),
      languages: this.namespace({
        match: (selector, { uri, languageId }) =>
          selector.filter(({ scheme, language }) => scheme === uri.scheme && language === languageId).length,
        createDiagnosticCollection: () => ({
          set: (uri, found) => this.diagnostics.set(uri.fsPath, found),
          dispose: () => this.diagnostics.clear(),
        }),
      }),
      commands: {
        registerCommand: (name, action) => {
          this.commands.set(name, action);
          return new Disposable(() => this.commands.delete(name));
        },
      },
      tasks: { executeTask: async (task) => this.tasks.push(task) },
      CancellationTokenSource,
      Disposable,
      EventEmitter,
      Uri,
      Position,
      Range,
      CodeActionKind: Object.fromEntries(kinds.map((kind) => [kind, { value: kind }])),
      Diagnostic: record("range", "message", "severity"),
      Location: record("uri", "range"),
      ProcessExecution: record("process", "args", "options"),
      SemanticTokens: record("data"),
      Task: record("definition", "scope", "name", "source", "execution"),
      TaskScope: { Workspace: 2 },
    };
    // The client extends and fills many more classes, of which the tests read nothing.
    return withDefaults(known, () => record());
  }
}

module.exports = { CancellationTokenSource, Editor, Position, Uri };
