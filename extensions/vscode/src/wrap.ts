// Another vendor's agent, which `cordon wrap` runs in a terminal. Its proposal arrives as any other does.

import * as vscode from "vscode";
import { command } from "./editor";
import type { Projects } from "./projects";
import type { Server } from "./server";
import { brief } from "./words";

const agents = [
  { label: "Claude Code", description: "claude" },
  { label: "Codex", description: "codex" },
  { label: "opencode", description: "opencode" },
];

/** A terminal closes with its program, so this waits until the user has read the last words. */
const wait = 'printf "\\nPress Enter to close this terminal. "; read -r _';

/** Makes text one word of a shell line. VS Code would fill in its own variables, so no "{" is left after a "$". */
function quote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`).replaceAll("{", "''{")}'`;
}

/** Cuts a line into words. Quotes join words, and nothing is expanded. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

async function askForCommand(): Promise<string[]> {
  const other = { label: "A command…", description: "any other program, or one of these with arguments" };
  const picked = await vscode.window.showQuickPick([...agents, other], { placeHolder: "Which agent?" });
  if (picked !== other) return picked ? [picked.description] : [];
  const prompt = "The program and its arguments. Quotes join words, and nothing is expanded.";
  return wordsOf((await vscode.window.showInputBox({ prompt, placeHolder: "claude --continue" })) ?? "");
}

export function offerWrap(server: Server, projects: Projects): void {
  command("wrap", async () => {
    const root = await projects.currentRoot();
    const words = await askForCommand();
    const [name] = words;
    if (name === undefined) return;
    const asWritten = name.startsWith("--") || agents.some(({ description }) => description === name);
    const line = [server.absoluteProgram, "wrap", ...(asWritten ? [] : ["--"]), ...words].map(quote).join(" ");
    const terminal = vscode.window.createTerminal({
      name: `Cordon: ${brief(words.join(" "), 30)}`,
      shellPath: "/bin/sh",
      shellArgs: ["-c", `cd ${quote(vscode.Uri.parse(root).fsPath)} && ${line}; ${wait}`],
      env: await server.variables(),
      isTransient: true,
      // Otherwise Python's extension takes it for a shell, and types into it.
      hideFromUser: true,
    });
    terminal.show();
  });
}
