// Finds the `sno` program.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export const PATH_SETTING = "synoema.path";

/** There is no `sno` that will do. The setting can mend that. */
export class ProgramError extends Error {}

/** The absolute path of `sno`. If there is none, it throws an error that names the remedy. */
export function findProgram(): string {
  const setting = configuredPath();
  if (setting === "") {
    const found = search("sno");
    if (found === undefined) {
      throw new ProgramError(
        "The sno program is not on PATH, in $SNO_HOME/bin or in ~/.sno/bin. " +
          `Install it with snod's install.sh and run "Synoema: Restart Language Server", or set ${PATH_SETTING}.`,
      );
    }
    return found;
  }
  const found = resolve(setting);
  if (found === undefined || !isProgram(found)) {
    throw new ProgramError(
      `${PATH_SETTING} is "${setting}", which is not a program that can be run here. ` +
        "Set it to the full path of sno, or clear it to search PATH and ~/.sno/bin.",
    );
  }
  return found;
}

function configuredPath(): string {
  const settings = vscode.workspace.getConfiguration();
  // The manifest restricts this setting too, but a fork of VS Code may not honour that.
  const value = vscode.workspace.isTrusted ? settings.get(PATH_SETTING) : settings.inspect(PATH_SETTING)?.globalValue;
  return typeof value === "string" ? value.trim() : "";
}

function resolve(setting: string): string | undefined {
  if (setting.startsWith("~/")) {
    return path.join(homedir(), setting.slice(2));
  }
  if (path.isAbsolute(setting)) {
    return setting;
  }
  if (path.basename(setting) === setting) {
    return search(setting);
  }
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (folder === undefined || !vscode.workspace.isTrusted) {
    return undefined;
  }
  return path.join(folder.uri.fsPath, setting);
}

function search(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  if (process.env.SNO_HOME) {
    folders.push(path.join(process.env.SNO_HOME, "bin"));
  }
  folders.push(path.join(homedir(), ".sno", "bin"));
  // A relative entry, such as `.`, could name a file of the workspace.
  const absolute = folders.filter((folder) => path.isAbsolute(folder));
  return absolute.map((folder) => path.join(folder, name)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
