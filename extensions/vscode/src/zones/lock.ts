// Locking, notes, unlocking and taking that back, from the palette, a key or a menu.

import * as vscode from "vscode";
import { command, keyOf, linesOf, mention, nameOf, rangeOf, sourceEditor, spanOf, wholeLines } from "../editor";
import type { Level, Lines, Offer, Zone } from "../protocol";
import type { Server } from "../server";
import { brief, lineSpan } from "../words";
import { Cells } from "./cells";
import { type AnyLevel, iconOf, levels, pathLevels } from "./levels";
import { PathNode, ReleaseNode, ZoneNode } from "./list";
import type { Marks } from "./marks";
import { StandIns } from "./standin";

/** What a command is given: a row of the list, the line that was clicked, a file, or nothing. */
type Origin = ZoneNode | PathNode | { uri: vscode.Uri; lineNumber: number } | vscode.Uri | undefined;

/** Lines, and how the user pointed at them. A cursor or a click may stand for a zone or a function. */
interface Pointed {
  lines: Lines;
  by: "row" | "selection" | "cursor" | "click";
}

async function pointedAt(origin: Origin): Promise<Pointed> {
  if (origin instanceof ZoneNode) {
    await vscode.workspace.openTextDocument(vscode.Uri.parse(origin.file.uri));
    return { lines: wholeLines(origin.file.uri, origin.zone), by: "row" };
  }
  if (!origin || !("lineNumber" in origin)) {
    const { document, selection } = sourceEditor();
    return { lines: linesOf(document.uri, selection), by: selection.isEmpty ? "cursor" : "selection" };
  }
  const editor = vscode.window.activeTextEditor;
  if (editor && keyOf(editor.document.uri) === keyOf(origin.uri)) {
    const lines = linesOf(origin.uri, editor.selection);
    const { start, end } = spanOf(lines);
    // The menu itself selects the text of the line that was clicked.
    const byMenu = editor.selection.isEmpty || editor.selection.isEqual(editor.document.lineAt(start - 1).range);
    if (!byMenu && start <= origin.lineNumber && origin.lineNumber <= end) return { lines, by: "selection" };
  }
  return { lines: linesOf(origin.uri, rangeOf(origin.lineNumber)), by: "click" };
}

function pathsAt(origin: Origin, selected: unknown): string[] {
  if (origin instanceof PathNode) return [origin.uri];
  if (!(origin instanceof vscode.Uri)) return [keyOf(sourceEditor().document.uri)];
  return (Array.isArray(selected) && selected.length > 0 ? selected : [origin]).map(keyOf);
}

export class Locking {
  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
  ) {
    command("lock", (origin: Origin) => this.lock(origin));
    for (const level of levels) command(`lock.${level}`, (origin: Origin) => this.lock(origin, level));
    command("unlock", (origin: Origin) => this.unlock(origin));
    command("note", (origin: Origin) => this.annotate(origin, "note"));
    command("privateNote", (origin: Origin) => this.annotate(origin, "privateNote"));
    new Cells(server, marks, (title, offered, now) => this.pickLevel(title, offered, now));
    const standIns = new StandIns(server, marks);
    command("standIn", async (origin: Origin) => standIns.edit(...(await this.zoneAt(origin))));
    command("docs", (origin: Origin) => this.toggleDocs(origin));
    command("lockPath", (origin: Origin, selected: unknown) => this.lockPaths(pathsAt(origin, selected)));
    command("unlockPath", async (origin: Origin, selected: unknown) => {
      for (const uri of pathsAt(origin, selected)) await server.run("cordon.unlockPath", { uri, ask: true });
    });
    command("restore", (origin: unknown) => this.restore(origin));
  }

  private async pickLevel<L extends AnyLevel>(title: string, offered: L[], now?: AnyLevel): Promise<L | undefined> {
    const meanings = await this.server.meanings();
    const items = offered.map((level) => ({
      label: level,
      description: level === now ? "(now)" : "",
      detail: meanings[level] ?? "",
      iconPath: iconOf(level),
    }));
    return (await vscode.window.showQuickPick(items, { title: brief(title), placeHolder: "Pick a level" }))?.label;
  }

  /** The server's code actions know what a cursor stands for: its zones, or else its function. */
  private async offers({ uri, range }: Lines, name: string): Promise<Offer[]> {
    const context = { diagnostics: [] as [], only: ["refactor.cordon"] };
    const actions = await this.server.request("textDocument/codeAction", { textDocument: { uri }, range, context });
    return actions.flatMap(({ command }) => (command?.command === name ? (command.arguments ?? []) : []));
  }

  private async lock(origin: Origin, chosen?: Level): Promise<void> {
    const { lines, by } = await pointedAt(origin);
    const [offer] = await this.offers(lines, "cordon.lock");
    const { uri, range } = by === "cursor" || by === "click" ? (offer ?? lines) : lines;
    const span = spanOf({ uri, range });
    const now = origin instanceof ZoneNode ? origin.zone.level : offer?.from;
    const order = offer && !now ? [offer.level, ...levels.filter((level) => level !== offer.level)] : levels;
    const verb = now ? "Change the level of" : "Lock";
    const level = chosen ?? (await this.pickLevel(`${verb} ${lineSpan(span)}`, order, now));
    if (!level) return;
    // A click on one line's number may not have meant its whole zone.
    const ask = by === "click" && chosen !== undefined && span.start < span.end;
    const zone = await this.server.run("cordon.lock", { uri, range, level, ask, ...(now && { from: now }) });
    mention(`Locked ${lineSpan(zone)} as ${zone.level}`);
  }

  private async unlock(origin: Origin): Promise<void> {
    const { lines, by } = await pointedAt(origin);
    if (origin instanceof ZoneNode) return this.unlockZone({ ...lines, level: origin.zone.level });
    const zones = by === "cursor" ? await this.offers(lines, "cordon.unlockZone") : [];
    if (zones.length === 0) {
      await this.server.run("cordon.unlock", { ...lines, ask: true });
      return mention(`Unlocked ${lineSpan(spanOf(lines))}`);
    }
    const items = zones.map((zone) => ({
      label: zone.level,
      description: lineSpan(spanOf(zone)),
      iconPath: iconOf(zone.level),
      zone,
    }));
    const picked = items.length > 1 ? await vscode.window.showQuickPick(items, { title: "Unlock one zone" }) : items[0];
    if (picked) await this.unlockZone(picked.zone);
  }

  private async unlockZone(zone: Offer): Promise<void> {
    await this.server.run("cordon.unlockZone", zone);
    mention(`Unlocked ${lineSpan(spanOf(zone))} (${zone.level})`);
  }

  private async restore(origin: unknown): Promise<void> {
    const node = origin instanceof ReleaseNode ? origin : await this.pickRelease();
    if (!node) return;
    const { what } = await this.server.run("cordon.restore", { uri: node.root, release: node.release.id });
    mention(`Restored ${what}`);
  }

  private async pickRelease(): Promise<ReleaseNode | undefined> {
    const items = (await this.server.request("cordon/listZones", {}))
      .flatMap((project) => ReleaseNode.allOf(project))
      .map((node) => ({ label: `${node.label}`, description: `${nameOf(node.root)} · ${node.description}`, node }));
    if (items.length === 0) throw new Error("nothing has been released here");
    return (await vscode.window.showQuickPick(items, { title: "Take back a release" }))?.node;
  }

  private async zoneAt(origin: Origin): Promise<[uri: string, Zone]> {
    const { lines } = await pointedAt(origin);
    const zone = origin instanceof ZoneNode ? origin.zone : this.marks.zoneAt(lines.uri, spanOf(lines).start);
    if (!zone) throw new Error("there is no zone here; lock the lines first");
    return [lines.uri, zone];
  }

  private async toggleDocs(origin: Origin): Promise<void> {
    const [uri, zone] = await this.zoneAt(origin);
    const { level, docs } = zone;
    await this.server.run("cordon.lock", { ...wholeLines(uri, zone), level, from: level, docs: !docs });
    mention(`${docs ? "Concealed" : "Showing"} the documentation in ${lineSpan(zone)}`);
  }

  private async annotate(origin: Origin, kind: "note" | "privateNote"): Promise<void> {
    const [uri, zone] = await this.zoneAt(origin);
    const text = await vscode.window.showInputBox({
      title: `${kind === "note" ? "Note for the model" : "Private note"} on ${lineSpan(zone)}`,
      prompt: `${kind === "note" ? "The model reads this" : "Only you see this, on hover"}. Leave it empty to remove it.`,
      value: zone[kind] ?? "",
    });
    if (text !== undefined) await this.server.run("cordon.setNotes", { ...wholeLines(uri, zone), [kind]: text });
  }

  private async lockPaths(uris: string[]): Promise<void> {
    const level = await this.pickLevel(`Close or lock ${uris.map(nameOf).join(", ")}`, pathLevels);
    if (!level) return;
    for (const uri of uris) await this.server.run("cordon.lockPath", { uri, level });
  }
}
