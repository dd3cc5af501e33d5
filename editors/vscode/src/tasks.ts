// Runs programs and tests as tasks, in the editor's terminal.

import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { findProgram } from "./program";

/** `sno run` or `sno test` on the file that a menu names, or else on the one being edited. */
export async function runOnFile(command: "run" | "test", clicked?: vscode.Uri): Promise<void> {
  requireTrust();
  const document = clicked ? await vscode.workspace.openTextDocument(clicked) : activeDocument();
  if (document?.languageId !== "synoema") {
    throw new Error(`There is no Synoema file to ${command}. Open a .sno file first.`);
  }
  // An untitled document asks for a name here, and the user may cancel.
  const file = document.isUntitled ? await vscode.workspace.save(document.uri) : document.uri;
  if (file === undefined) {
    return;
  }
  if (file.scheme !== "file") {
    throw new Error(`${file.toString(true)} is not a file on a disk. Save a copy, and ${command} that.`);
  }
  await execute(command, file.fsPath, projectOf(file));
}

export async function testProject(): Promise<void> {
  requireTrust();
  const project = await currentProject();
  if (project !== undefined) {
    await execute("test", project, project);
  }
}

function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error('Programs and tests do not run in Restricted Mode. Run "Workspaces: Manage Workspace Trust" first.');
  }
}

function activeDocument(): vscode.TextDocument | undefined {
  return vscode.window.activeTextEditor?.document;
}

async function currentProject(): Promise<string | undefined> {
  const document = activeDocument();
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (document?.uri.scheme === "file") {
    // A file outside the workspace, such as the library's, stands for a project only if no folder is open.
    const isAlone = folders.length === 0 && document.languageId === "synoema";
    if (isAlone || vscode.workspace.getWorkspaceFolder(document.uri)) {
      return projectOf(document.uri);
    }
  }
  if (folders.length === 0) {
    throw new Error("There is no project to test. Open a folder or a .sno file first.");
  }
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  return folder?.uri.fsPath;
}

/** The nearest folder with a `sno.toml`, up to the workspace folder. Failing both, the file's own. */
function projectOf(file: vscode.Uri): string {
  const workspaceFolder = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath;
  const own = path.dirname(file.fsPath);
  for (let folder = own; ; folder = path.dirname(folder)) {
    if (folder === workspaceFolder || existsSync(path.join(folder, "sno.toml"))) {
      return folder;
    }
    if (folder === path.dirname(folder)) {
      return own;
    }
  }
}

/** Any Synoema file may be imported, so all are saved. */
async function saveSources(): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    const isSource = document.languageId === "synoema" || path.basename(document.fileName) === "sno.toml";
    if (isSource && document.isDirty && !document.isUntitled && !(await document.save())) {
      throw new Error(`${document.fileName} could not be saved, so nothing was run. Save or revert it first.`);
    }
  }
}

async function execute(command: "run" | "test", target: string, cwd: string): Promise<void> {
  const program = findProgram();
  // The editor expands `${...}` in a task's arguments, even `${command:...}`, and has no escape for it.
  const expandable = [program, target].find((text) => text.includes("${"));
  if (expandable !== undefined) {
    throw new Error(`The editor would expand the "\${" in ${expandable}. Rename it, or run sno in a terminal.`);
  }
  await saveSources();
  // No shell sees these arguments, and an absolute path cannot be taken for a flag.
  const execution = new vscode.ProcessExecution(program, [command, target], { cwd });
  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(target)) ?? vscode.TaskScope.Workspace;
  const name = `${command} ${path.basename(target)}`;
  const task = new vscode.Task({ type: "synoema", command, target }, scope, name, "sno", execution, []);
  task.presentationOptions = { clear: true, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}
