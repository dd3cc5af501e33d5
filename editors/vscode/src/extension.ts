// The entry point: it registers the commands, and keeps the server in step with the settings.

import * as vscode from "vscode";
import { PATH_SETTING, ProgramError } from "./program";
import { Server } from "./server";
import { runOnFile, testProject } from "./tasks";

const OPEN_SETTING = "Open Setting";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("Synoema", { log: true });
  const server = new Server(output);
  running = server;

  const restart = () => server.restart().catch(report);
  const command = (name: string, action: (clicked?: vscode.Uri) => Promise<void>) =>
    vscode.commands.registerCommand(name, (argument: unknown) =>
      action(argument instanceof vscode.Uri ? argument : undefined).catch(report),
    );
  context.subscriptions.push(
    output,
    command("synoema.runFile", (clicked) => runOnFile("run", clicked)),
    command("synoema.testFile", (clicked) => runOnFile("test", clicked)),
    command("synoema.testProject", testProject),
    command("synoema.restartServer", restart),
    // The workspace's own setting counts from now on.
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(PATH_SETTING)) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Shows an error, and does not wait for the user to close it. */
function report(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const buttons = error instanceof ProgramError ? [OPEN_SETTING] : [];
  void vscode.window.showErrorMessage(message, ...buttons).then(async (choice) => {
    if (choice === OPEN_SETTING) {
      await vscode.commands.executeCommand("workbench.action.openSettings", PATH_SETTING);
    }
  });
}
