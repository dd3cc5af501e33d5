// Starts and stops `sno lsp`.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { PATH_SETTING, ProgramError, findProgram } from "./program";

const HELP_TIMEOUT_MS = 30_000;

export class Server {
  private client: LanguageClient | undefined;
  /** The last start or stop. Each waits for the one before it, so that two servers never run. */
  private latest = Promise.resolve();

  constructor(private readonly output: vscode.LogOutputChannel) {}

  restart(): Promise<void> {
    return this.enqueue(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.stopClient());
  }

  private enqueue(step: () => Promise<void>): Promise<void> {
    this.latest = this.latest.then(step, step);
    return this.latest;
  }

  private async startClient(): Promise<void> {
    const command = findProgram();
    await requireServer(command);
    this.output.info(`Starting ${command} lsp`);
    const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "synoema" }));
    this.client = new LanguageClient(
      "synoema",
      "Synoema",
      { command, args: ["lsp"], transport: TransportKind.stdio },
      // The grammar colours the inside of strings and comments, which the server's tokens would cover.
      { documentSelector, outputChannel: this.output, initializationOptions: { hasGrammar: true } },
    );
    await this.client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      // A server that has hung or died must not stand in the way of the next one.
      this.output.warn(`The server did not stop cleanly: ${String(error)}`);
    }
  }
}

/** Without this, an older `sno` would be started five times and then reported as a crash. */
async function requireServer(command: string): Promise<void> {
  try {
    await promisify(execFile)(command, ["lsp", "--help"], { timeout: HELP_TIMEOUT_MS });
  } catch (cause) {
    const remedy = `Install a newer sno and run "Synoema: Restart Language Server", or set ${PATH_SETTING}.`;
    throw new ProgramError(`${command} has no language server: "sno lsp --help" failed. ${remedy}`, { cause });
  }
}
