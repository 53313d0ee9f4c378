import * as vscode from "vscode";
import { keep } from "./editor";

const scheme = "cordon-text";

/** Shows texts as read-only documents that never reach the disk. */
export class Documents {
  private readonly texts = new Map<string, string>();
  private count = 0;

  constructor() {
    keep(
      vscode.workspace.registerTextDocumentContentProvider(scheme, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.query) ?? "",
      }),
    );
    keep(vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && this.texts.delete(uri.query)));
  }

  /** The end of `name` picks the language. */
  async show(name: string, text: string): Promise<void> {
    const query = `${Date.now()}-${++this.count}`;
    this.texts.set(query, text);
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme, path: name, query }));
  }
}
