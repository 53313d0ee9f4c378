// "Show what the model sees": a document beside the source that follows its text and its scrolling.

import * as vscode from "vscode";
import { command, debounced, keep, keyOf, nameOf, rangeOf, sourceEditor } from "./editor";
import type { Row } from "./protocol";
import type { Server } from "./server";
import { messageOf } from "./words";
import type { Marks } from "./zones/marks";

const scheme = "cordon-view";

function shownViews(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document.uri.scheme === scheme);
}

export class LiveView implements vscode.TextDocumentContentProvider {
  private readonly changed = keep(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changed.event;
  /** By the URI of the source, which is the query of its view's URI. */
  private readonly rows = new Map<string, Row[]>();

  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
  ) {
    const renewSoon = debounced(100, () => {
      for (const { document } of shownViews()) this.changed.fire(document.uri);
    });
    keep(vscode.workspace.registerTextDocumentContentProvider(scheme, this));
    server.on("cordon/changed", renewSoon);
    server.on("cordon/zones", renewSoon);
    keep(vscode.window.onDidChangeVisibleTextEditors(renewSoon));
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === scheme && this.draw()));
    keep(vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && this.rows.delete(uri.query)));
    keep(vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.follow(textEditor)));
    command("view", (from?: unknown) => this.open(from instanceof vscode.Uri ? from : sourceEditor().document.uri));
  }

  async provideTextDocumentContent({ query: uri }: vscode.Uri): Promise<string> {
    const view = await this.server.request("cordon/view", { uri }).catch((error) => ({ error: messageOf(error) }));
    this.rows.set(uri, "rows" in view ? view.rows : []);
    this.draw();
    if ("error" in view) return `Cordon cannot show this view: ${view.error}\n`;
    return "closed" in view ? `The model does not see this file.\n\n${view.closed}\n` : view.text;
  }

  private async open(file: vscode.Uri): Promise<void> {
    const source = await vscode.window.showTextDocument(file);
    const uri = vscode.Uri.from({ scheme, path: `Model's view of ${nameOf(keyOf(file))}`, query: keyOf(file) });
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, source.document.languageId);
    await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
    this.changed.fire(uri);
    this.follow(source);
  }

  private draw(): void {
    for (const editor of shownViews()) {
      const rows = this.rows.get(editor.document.uri.query) ?? [];
      const zones = rows.flatMap(({ level }, index) => (level ? [{ start: index + 1, end: index + 1, level }] : []));
      this.marks.tint(editor, zones);
    }
  }

  private follow(source: vscode.TextEditor): void {
    const uri = keyOf(source.document.uri);
    const top = (source.visibleRanges[0]?.start.line ?? 0) + 1;
    const row = this.rows.get(uri)?.findIndex(({ end }) => end >= top) ?? -1;
    for (const view of shownViews().filter(({ document }) => row >= 0 && document.uri.query === uri)) {
      view.revealRange(rangeOf(row + 1), vscode.TextEditorRevealType.AtTop);
    }
  }
}
