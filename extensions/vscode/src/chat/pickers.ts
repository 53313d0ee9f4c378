// The lists from which the user picks an earlier chat, or a model.

import * as vscode from "vscode";
import { invoke, logFailure, nameOf, tell } from "../editor";
import type { Server } from "../server";
import { brief, when } from "../words";
import type { SavedChat } from "./conversation";

export async function pickChat(server: Server, root: string): Promise<SavedChat | undefined> {
  const chats = await server.request("cordon/chats", { uri: root });
  if (chats.length === 0) return void tell(`${nameOf(root)} has no chats yet`);
  const items = chats.map(({ id, title, time }) => ({ label: brief(title) || "Empty", description: when(time), id }));
  const choice = await vscode.window.showQuickPick(items, { title: `Cordon: chats in ${nameOf(root)}` });
  return choice && server.request("cordon/chat", { uri: root, chat: choice.id });
}

export async function pickModel(server: Server, root: string, current: string): Promise<string | undefined> {
  const title = "Cordon: the model for this chat";
  const [typed, elsewhere] = [{ label: "Another name…" }, { label: "Set up another server…" }];
  const items: Promise<(vscode.QuickPickItem & { name?: string })[]> = server
    .run("cordon.models", { uri: root })
    .catch(logFailure) // Not every server lists its models.
    .then((names = []) => [
      ...names.map((name) => ({ label: brief(name), description: name === current ? "in use" : "", name })),
      typed,
      elsewhere,
    ]);
  const choice = await vscode.window.showQuickPick(items, { title });
  if (choice === elsewhere) await invoke("setUp");
  if (choice !== typed) return choice?.name;
  return (await vscode.window.showInputBox({ title, prompt: "The model's name", value: current }))?.trim();
}
