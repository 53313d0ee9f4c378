// Locks in the notebook editor. The server gets the cells as they are now, and works out which saved ones they are.

import * as vscode from "vscode";
import { button, command, debounced, keep, keyOf, logFailure, mention } from "../editor";
import type { AtCell, Level, OpenCell, Zone, Zones } from "../protocol";
import type { Server } from "../server";
import { brief, printable } from "../words";
import { levels } from "./levels";
import { labelOf, type Marks } from "./marks";

const notebookType = "jupyter-notebook";

function isSaved({ uri, notebookType: type }: vscode.NotebookDocument): boolean {
  return uri.scheme === "file" && type === notebookType;
}

function cellsOf(notebook: vscode.NotebookDocument): OpenCell[] {
  return notebook.getCells().map(({ kind, document, metadata: { id } }) => ({
    kind: kind === vscode.NotebookCellKind.Markup ? "markdown" : document.languageId === "raw" ? "raw" : "code",
    ...(typeof id === "string" && { id }),
    source: document.getText(),
  }));
}

function atCell({ notebook, index }: vscode.NotebookCell): AtCell {
  return { uri: keyOf(notebook.uri), cell: index + 1, cells: cellsOf(notebook) };
}

/** Returns the cell whose button was pressed, or else the selected ones. */
function pointedAt(origin: unknown): vscode.NotebookCell[] {
  const editor = vscode.window.activeNotebookEditor;
  const isCell = typeof origin === "object" && origin !== null && "notebook" in origin && "index" in origin;
  const cells = isCell
    ? [origin as vscode.NotebookCell]
    : (editor?.selections.flatMap((range) => editor.notebook.getCells(range)) ?? []);
  if (!cells[0]) throw new Error("select a cell of a notebook first");
  if (!isSaved(cells[0].notebook)) throw new Error("save this notebook first");
  return cells;
}

function nameOf(cells: vscode.NotebookCell[]): string {
  return `${cells.length > 1 ? "cells" : "cell"} ${cells.map(({ index }) => index + 1).join(", ")}`;
}

/** What the server said of a notebook. The zones go by cell, so that they stay with one that moves. */
interface Known {
  file: Zones;
  zones: Map<vscode.NotebookCell, Zone[]>;
}

export class Cells implements vscode.NotebookCellStatusBarItemProvider {
  private readonly known = new WeakMap<vscode.NotebookDocument, Known>();
  private readonly changed = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeCellStatusBarItems = this.changed.event;

  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
    private readonly pickLevel: (title: string, offered: Level[], now?: Level) => Promise<Level | undefined>,
  ) {
    const refresh = debounced(300, () => this.refresh());
    keep(vscode.notebooks.registerNotebookCellStatusBarItemProvider(notebookType, this));
    keep(vscode.window.onDidChangeVisibleNotebookEditors(refresh));
    keep(vscode.workspace.onDidSaveNotebookDocument(refresh));
    keep(
      vscode.workspace.onDidChangeNotebookDocument(({ contentChanges, cellChanges }) => {
        if (contentChanges.length > 0 || cellChanges.some(({ document }) => document)) refresh();
      }),
    );
    keep(vscode.window.onDidChangeVisibleTextEditors(() => this.tint()));
    keep(server.onStateChange(refresh));
    keep(server.on("cordon/changed", refresh));
    command("lockCell", (origin: unknown) => this.lock(pointedAt(origin)).finally(refresh));
    command("unlockCell", (origin: unknown) => this.unlock(pointedAt(origin)).finally(refresh));
    command("cellNote", (origin: unknown) => this.annotate(pointedAt(origin)).finally(refresh));
  }

  async provideCellStatusBarItems(cell: vscode.NotebookCell): Promise<vscode.NotebookCellStatusBarItem[]> {
    const { level, why } = this.known.get(cell.notebook)?.file ?? {};
    const zones = this.zonesOf(cell);
    const meanings = level || zones.length > 0 ? await this.server.meanings() : {};
    const item = (label: string, tooltip = ""): vscode.NotebookCellStatusBarItem => ({
      text: `$(lock) ${brief(label, 80).replaceAll("$(", "\\$(")}`,
      alignment: vscode.NotebookCellStatusBarAlignment.Left,
      tooltip: printable(tooltip),
    });
    return [
      ...(level ? [item(`${level}, the whole notebook`, why ?? meanings[level])] : []),
      ...zones.map((zone) => ({
        ...item(
          zone.wholeCell ? labelOf(zone) : `${labelOf(zone)} · lines ${zone.start}-${zone.end}`,
          [meanings[zone.binds ?? zone.level], zone.privateNote].filter(Boolean).join("\n"),
        ),
        command: button("Change the level", "lockCell", cell),
      })),
    ];
  }

  private zonesOf(cell: vscode.NotebookCell): Zone[] {
    return this.known.get(cell.notebook)?.zones.get(cell) ?? [];
  }

  private async refresh(): Promise<void> {
    for (const notebook of new Set(vscode.window.visibleNotebookEditors.map((editor) => editor.notebook))) {
      if (!isSaved(notebook)) continue;
      const cells = notebook.getCells();
      const params = { uri: keyOf(notebook.uri), cells: cellsOf(notebook) };
      const file = await this.server.request("cordon/cells", params).catch(logFailure);
      const zones = cells.map((cell, i) => [cell, file?.zones.filter((zone) => zone.cell === i + 1) ?? []] as const);
      if (file) this.known.set(notebook, { file, zones: new Map(zones) });
      else this.known.delete(notebook);
    }
    this.changed.fire();
    this.tint();
  }

  private tint(): void {
    const tints = vscode.workspace.getConfiguration("cordon.zones").get("tint", true);
    const cells = vscode.window.visibleNotebookEditors.flatMap(({ notebook }) => notebook.getCells());
    for (const editor of vscode.window.visibleTextEditors) {
      const cell = cells.find(({ document }) => document === editor.document);
      if (cell) this.marks.tint(editor, tints ? this.zonesOf(cell) : []);
    }
  }

  private lockOf([cell]: vscode.NotebookCell[]): Zone | undefined {
    return cell && this.zonesOf(cell).find(({ wholeCell, copyOf }) => wholeCell && !copyOf);
  }

  private async lock(selected: vscode.NotebookCell[]): Promise<void> {
    // The server refuses an empty cell, which would leave the cells after it unlocked.
    const filled = selected.filter(({ document }) => document.getText().trim());
    const cells = filled.length > 0 ? filled : selected;
    const level = await this.pickLevel(`Lock ${nameOf(cells)}`, levels, this.lockOf(cells)?.level);
    if (!level) return;
    for (const cell of cells) {
      const from = this.lockOf([cell])?.level;
      await this.server.run("cordon.lock", { ...atCell(cell), level, ...(from && { from }) });
    }
    mention(`Locked ${nameOf(cells)} as ${level}`);
  }

  private async unlock(selected: vscode.NotebookCell[]): Promise<void> {
    const locked = selected.filter((cell) => this.zonesOf(cell).length > 0);
    const cells = locked.length > 0 ? locked : selected;
    for (const cell of cells) await this.server.run("cordon.unlock", { ...atCell(cell), ask: true });
    mention(`Unlocked ${nameOf(cells)}`);
  }

  private async annotate(cells: vscode.NotebookCell[]): Promise<void> {
    const note = await vscode.window.showInputBox({
      title: `Note for the model on ${nameOf(cells)}`,
      prompt: "The model reads this. Leave it empty to remove it.",
      value: this.lockOf(cells)?.note ?? "",
    });
    if (note === undefined) return;
    for (const cell of cells) await this.server.run("cordon.setNotes", { ...atCell(cell), note });
  }
}
