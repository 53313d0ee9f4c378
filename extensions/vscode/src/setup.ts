// The first run: the walkthrough, choosing a model, and its key.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { command, invoke, mention } from "./editor";
import { apiKeySecret, type Server } from "./server";

const providers = [
  { label: "Anthropic", provider: "anthropic", local: false },
  { label: "OpenAI", provider: "openai", local: false },
  { label: "A local or other server", description: "llama.cpp, Ollama, vLLM…", provider: "openai", local: true },
];

function askForKey(prompt: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({ title: "Cordon: API key", prompt, password: true, ignoreFocusOut: true });
}

async function storeKey(secrets: vscode.SecretStorage, key: string): Promise<void> {
  await (key.trim() ? secrets.store(apiKeySecret, key.trim()) : secrets.delete(apiKeySecret));
}

async function setUp(secrets: vscode.SecretStorage, server: Server): Promise<void> {
  const box = { title: "Cordon: set up a model", ignoreFocusOut: true };
  const validateInput = (text: string): string => (text.trim() ? "" : "This is needed.");
  const where = await vscode.window.showQuickPick(providers, { ...box, placeHolder: "Where does the model run?" });
  if (!where) return;
  const address = { ...box, prompt: "Its OpenAI-compatible address", value: "http://127.0.0.1:8080/v1", validateInput };
  const url = where.local ? await vscode.window.showInputBox(address) : "";
  if (url === undefined) return;
  const model = await vscode.window.showInputBox({ ...box, prompt: "The model's name", validateInput });
  if (!model) return;
  const key = await askForKey("Kept in the editor's secret storage. Leave it empty if the server needs none.");
  if (key === undefined) return;

  // The old key must not reach the new server, nor the new key the old one.
  await server.stop();
  try {
    const flags = [`--provider=${where.provider}`, `--base-url=${url.trim()}`, `--model=${model.trim()}`];
    if (key.trim()) flags.push("--api-key-env=CORDON_API_KEY");
    await promisify(execFile)(server.program, ["init", ...flags], { cwd: homedir() }).catch(
      (error: Error & { stderr?: string }) => Promise.reject(new Error(error.stderr || error.message)),
    );
    await storeKey(secrets, key);
  } finally {
    await server.restart();
  }
  mention(`Cordon now uses ${model}`);
}

export function offerSetup(context: vscode.ExtensionContext, server: Server): void {
  command("setUp", () => setUp(context.secrets, server));
  command("setKey", async () => {
    const key = await askForKey("Kept in the editor's secret storage. Leave it empty to remove the key.");
    if (key === undefined) return;
    await storeKey(context.secrets, key);
    mention(key.trim() ? "Saved the key" : "Removed the key");
  });
  command("walkthrough", async () => {
    const open = ["workbench.action.openWalkthrough", `${context.extension.id}#start`] as const;
    // The first call in a window shows VS Code's own tour, as it has not read those of extensions yet.
    await vscode.commands.executeCommand(...open);
    await vscode.commands.executeCommand(...open);
  });
  if (!context.globalState.get("welcomed")) {
    void context.globalState.update("welcomed", true);
    const wanted = vscode.workspace.getConfiguration("workbench").get("welcomePage.walkthroughs.openOnInstall", true);
    if (wanted) void invoke("walkthrough");
  }
}
