// The few ways in which every feature meets VS Code.

import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient";
import type { Lines } from "./protocol";
import { brief, messageOf } from "./words";

/** Everything that ends with the extension. */
export const subscriptions: vscode.Disposable[] = [];

export function keep<T extends vscode.Disposable>(disposable: T): T {
  subscriptions.push(disposable);
  return disposable;
}

export const log = keep(vscode.window.createOutputChannel("Cordon", { log: true }));

/** For a failure of work that the user did not ask for. */
export function logFailure(error: unknown): undefined {
  log.warn(messageOf(error));
}

export function isCancellation(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

export function showFailure(error: unknown): undefined {
  if (!isCancellation(error)) {
    void vscode.window.showErrorMessage(`Cordon: ${brief(messageOf(error), 1000)}`);
  }
}

export function tell(message: string): void {
  void vscode.window.showInformationMessage(`Cordon: ${brief(message, 1000)}`);
}

/** Confirms what the user has just done, without a notification to dismiss. */
export function mention(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${brief(message)}`, 5000);
}

/** Registers `cordon.ui.NAME`. The names directly under `cordon.` are the server's. */
export function command<A extends unknown[]>(name: string, run: (...args: A) => unknown): void {
  keep(
    vscode.commands.registerCommand(`cordon.ui.${name}`, async (...args: A) => {
      try {
        await run(...args);
      } catch (error) {
        showFailure(error);
      }
    }),
  );
}

export function button(title: string, name: string, ...args: unknown[]): vscode.Command {
  return { title, command: `cordon.ui.${name}`, arguments: args };
}

export async function invoke(name: string, ...args: unknown[]): Promise<void> {
  await vscode.commands.executeCommand(`cordon.ui.${name}`, ...args);
}

export function setContext(name: string, value: unknown): void {
  void vscode.commands.executeCommand("setContext", `cordon.${name}`, value);
}

/** Returns a function that runs `work` once its calls have paused. */
export function debounced(milliseconds: number, work: () => unknown): () => void {
  let timer: NodeJS.Timeout | undefined;
  keep({ dispose: () => clearTimeout(timer) });
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => Promise.resolve().then(work).catch(logFailure), milliseconds);
  };
}

/** Returns one spelling of a URI: the server and VS Code escape different characters. */
export function keyOf(uri: string | vscode.Uri): string {
  return (typeof uri === "string" ? vscode.Uri.parse(uri) : uri).toString();
}

export function nameOf(uri: string): string {
  return vscode.Uri.parse(uri).path.split("/").findLast(Boolean) ?? "/";
}

export function sourceEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") {
    throw new Error(editor?.document.isUntitled ? "save this file first" : "open a file of the project first");
  }
  return editor;
}

export function linesOf(uri: vscode.Uri, { start, end }: vscode.Range): Lines {
  const range = {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
  return { uri: uri.toString(), range };
}

/** Names lines that count from 1. */
export function wholeLines(uri: string, { start, end }: { start: number; end: number }): Lines {
  return { uri, range: { start: { line: start - 1, character: 0 }, end: { line: end, character: 0 } } };
}

/** Returns the lines that a range stands for, counting from 1. */
export function spanOf({ range: { start, end } }: Lines): { start: number; end: number } {
  return { start: start.line + 1, end: end.character === 0 && end.line > start.line ? end.line : end.line + 1 };
}

/** Returns a range that touches just the lines `start` to `end`, which count from 1. */
export function rangeOf(start: number, end = start): vscode.Range {
  return new vscode.Range(Math.max(0, start - 1), 0, Math.max(0, start - 1, end - 1), 0);
}
