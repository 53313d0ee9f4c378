// "Show what the model sees": a document beside the source that follows the editor's file, its text and its scrolling.

import * as vscode from "vscode";
import { command, debounced, keep, keyOf, logFailure, nameOf, rangeOf, sourceEditor } from "./editor";
import type { Row } from "./protocol";
import type { Server } from "./server";
import { brief, messageOf } from "./words";
import type { Marks } from "./zones/marks";

const scheme = "cordon-view";

/** `remarks` are what the model is told of the lines from this row on. */
type RemarkedRow = Row & { remarks?: string[] };
/** `legend` is all that the model gets with the text. */
type View = { text: string; rows: RemarkedRow[]; legend?: string } | { closed: string } | { error: string };

/** VS Code restores no document of a content provider, so the view's place is kept under this key. */
const placeKey = "view";
type Place = { source: string; column: vscode.ViewColumn };

function shownViews(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document.uri.scheme === scheme);
}

/** Returns the file to show: the active one, else `last` while it is in sight, else any that is. */
function sourceInSight(last: string): string {
  const { activeTextEditor, activeNotebookEditor, visibleTextEditors, visibleNotebookEditors } = vscode.window;
  const files = (uris: (vscode.Uri | undefined)[]) => uris.flatMap((uri) => (uri?.scheme === "file" ? keyOf(uri) : []));
  const [active] = files([activeTextEditor?.document.uri, activeNotebookEditor?.notebook.uri]);
  const visible = files([
    ...visibleTextEditors.map(({ document }) => document.uri),
    ...visibleNotebookEditors.map(({ notebook }) => notebook.uri),
  ]);
  return active ?? (visible.includes(last) ? last : (visible[0] ?? last));
}

/** Returns the tabs of all views, also those that are behind another. */
function viewTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputText ? { tab, uri: tab.input.uri } : []))
    .filter(({ uri }) => uri.scheme === scheme);
}

/** Returns where the view is, if it is in sight. */
function placeOfView(): Place | undefined {
  const shown = viewTabs().find(({ tab }) => tab.isActive);
  return shown && { source: shown.uri.query, column: shown.tab.group.viewColumn };
}

export class LiveView implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly changed = keep(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changed.event;
  private readonly remarked = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.remarked.event;
  private readonly legendLook = keep(
    vscode.window.createTextEditorDecorationType({ color: new vscode.ThemeColor("descriptionForeground") }),
  );
  /** By the URI of the source, which is the query of its view's URI. */
  private readonly rows = new Map<string, RemarkedRow[]>();
  /** Views are opened one at a time, so that each replaces the one before. */
  private opening: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
    memory: vscode.Memento,
  ) {
    const renewSoon = debounced(100, () => this.inTurn(() => this.renew()));
    keep(vscode.workspace.registerTextDocumentContentProvider(scheme, this));
    keep(vscode.languages.registerCodeLensProvider({ scheme }, this));
    server.on("cordon/changed", renewSoon);
    server.on("cordon/zones", renewSoon);
    keep(server.onStateChange(renewSoon));
    keep(vscode.window.onDidChangeVisibleTextEditors(renewSoon));
    keep(vscode.window.onDidChangeActiveTextEditor(renewSoon));
    keep(vscode.window.onDidChangeActiveNotebookEditor(renewSoon));
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === scheme && this.draw()));
    keep(vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === scheme && this.rows.delete(uri.query)));
    keep(vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.scrollWith(textEditor)));
    keep(vscode.window.tabGroups.onDidChangeTabs(() => memory.update(placeKey, placeOfView())));
    keep(vscode.window.tabGroups.onDidChangeTabGroups(() => memory.update(placeKey, placeOfView())));
    const last = memory.get<Place>(placeKey);
    if (last) this.inTurn(() => this.open(sourceInSight(last.source), last.column)).catch(logFailure);
    command("view", async (from?: unknown) => {
      const file = from instanceof vscode.Uri ? from : sourceEditor().document.uri;
      await vscode.window.showTextDocument(file);
      await this.inTurn(() => this.open(keyOf(file), vscode.ViewColumn.Beside));
    });
  }

  async provideTextDocumentContent({ query: uri }: vscode.Uri): Promise<string> {
    const view: View = await this.server
      .request("cordon/view", { uri })
      .catch((error) => ({ error: messageOf(error) }));
    this.rows.set(uri, "rows" in view ? view.rows : []);
    this.draw();
    if ("error" in view) return `Cordon cannot show this view: ${view.error}\n`;
    return "closed" in view ? `The model does not see this file.\n\n${view.closed}\n` : view.text + (view.legend ?? "");
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    return (this.rows.get(uri.query) ?? []).flatMap(({ remarks = [] }, index) =>
      remarks.map((remark) => new vscode.CodeLens(rangeOf(index + 1), { title: brief(remark, 200), command: "" })),
    );
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.opening.then(work);
    this.opening = done.catch(() => {});
    return done;
  }

  /** Brings the view that is in sight up to date, or replaces it if the user has gone to another file. */
  private async renew(): Promise<void> {
    const place = placeOfView();
    if (!place) return;
    const source = sourceInSight(place.source);
    if (source !== place.source) return this.open(source, place.column);
    for (const { document } of shownViews()) this.changed.fire(document.uri);
  }

  /** Shows the view of a file in place of any other. */
  private async open(source: string, viewColumn: vscode.ViewColumn): Promise<void> {
    const uri = vscode.Uri.from({ scheme, path: `Model's view of ${nameOf(source)}`, query: source });
    const editor = vscode.window.visibleTextEditors.find(({ document }) => keyOf(document.uri) === source);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, editor?.document.languageId ?? "plaintext");
    const view = await vscode.window.showTextDocument(document, { viewColumn, preserveFocus: true });
    view.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off }; // The model goes by those of the source.
    const others = viewTabs().filter(
      ({ tab, uri }) => uri.query !== source || tab.group.viewColumn !== view.viewColumn,
    );
    await vscode.window.tabGroups.close(
      others.map(({ tab }) => tab),
      true,
    );
    this.changed.fire(uri);
    if (editor) this.scrollWith(editor);
  }

  private draw(): void {
    for (const editor of shownViews()) {
      const rows = this.rows.get(editor.document.uri.query) ?? [];
      const zones = rows.flatMap(({ level }, index) => (level ? [{ start: index + 1, end: index + 1, level }] : []));
      this.marks.tint(editor, zones);
      editor.setDecorations(this.legendLook, [new vscode.Range(rows.length, 0, editor.document.lineCount, 0)]);
    }
    this.remarked.fire();
  }

  private scrollWith(source: vscode.TextEditor): void {
    const uri = keyOf(source.document.uri);
    const top = (source.visibleRanges[0]?.start.line ?? 0) + 1;
    const row = this.rows.get(uri)?.findIndex(({ end }) => end >= top) ?? -1;
    for (const view of shownViews().filter(({ document }) => row >= 0 && document.uri.query === uri)) {
      view.revealRange(rangeOf(row + 1), vscode.TextEditorRevealType.AtTop);
    }
  }
}
