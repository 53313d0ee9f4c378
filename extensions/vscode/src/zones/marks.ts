import * as vscode from "vscode";
import { keep, keyOf, logFailure, rangeOf, setContext } from "../editor";
import type { Level, Meanings, Zone, Zones } from "../protocol";
import type { Server } from "../server";
import { brief } from "../words";
import { gutterHover } from "./gutter";
import { type AnyLevel, colourOf, iconOf, levels, looks } from "./levels";

function tintType(level: Level): vscode.TextEditorDecorationType {
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor(`cordon.${level}Background`),
    borderColor: colourOf(level),
    borderStyle: looks[level].edge,
    borderWidth: `0 0 0 ${looks[level].edge === "double" ? 3 : 2}px`,
    overviewRulerColor: colourOf(level),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
}

// Only a zone's first line has an icon: a click on one sets no breakpoint.
function headType(level: AnyLevel, meaning = ""): vscode.TextEditorDecorationType {
  const { light, dark } = iconOf(level);
  const gutterIconSize = `16px; ${gutterHover(`${level}: ${meaning}`)}`;
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    light: { gutterIconPath: light, gutterIconSize },
    dark: { gutterIconPath: dark, gutterIconSize },
    // The API has no size or opacity for a label, so they ride on textDecoration.
    after: {
      color: colourOf(level),
      fontStyle: "italic",
      margin: "0 0 0 3ch",
      textDecoration: "none; font-size: 85%; opacity: 0.85",
    },
  });
}

const allLevels: AnyLevel[] = ["closed", ...levels];

/** The strongest level has the lowest rank. */
function rankOf(level: AnyLevel): number {
  return allLevels.indexOf(level);
}

function bindingOf(zone: Zone): AnyLevel {
  return zone.binds ?? zone.level;
}

interface Head {
  level: AnyLevel;
  line: number;
  label: string;
}

/** Returns at most one head for a line, with the level that binds it. */
function headsOf({ level, zones }: Zones): Head[] {
  const all = zones.map((zone) => ({ level: bindingOf(zone), line: zone.head ?? zone.start, label: labelOf(zone) }));
  if (level) all.unshift({ level, line: 1, label: `${level}, the whole file` });
  const byLine = new Map<number, Head>();
  for (const head of all.sort((a, b) => rankOf(a.level) - rankOf(b.level))) {
    const first = byLine.get(head.line);
    byLine.set(head.line, first ? { ...first, label: `${first.label}; ${head.label}` } : head);
  }
  return [...byLine.values()];
}

/** Returns the stretches of lines that `level` binds. They do not overlap, so no line is tinted twice. */
function stretches(zones: Zone[], level: Level): vscode.Range[] {
  type Span = { start: number; end: number };
  const without = (parts: Span[], cut: Span): Span[] =>
    parts
      .flatMap(({ start, end }) => [
        { start, end: Math.min(end, cut.start - 1) },
        { start: Math.max(start, cut.end + 1), end },
      ])
      .filter(({ start, end }) => start <= end);
  let parts: Span[] = [];
  for (const zone of zones) if (bindingOf(zone) === level) parts = [...without(parts, zone), zone];
  for (const zone of zones) if (rankOf(bindingOf(zone)) < rankOf(level)) parts = without(parts, zone);
  return parts.map(({ start, end }) => rangeOf(start, end));
}

export function labelOf(zone: Zone): string {
  const { level, label = level } = zone;
  const name = zone.copyOf ? `${label}, a copy from ${zone.copyOf}` : label;
  return [name, zone.docs && "docs", zone.standIn && "stand-in", zone.altered && "changed", zone.note]
    .filter(Boolean)
    .join(" · ");
}

/** Knows the zones of open files, and draws them. */
export class Marks {
  private readonly files = new Map<string, Zones>();
  private readonly tints = new Map(levels.map((level) => [level, keep(tintType(level))]));
  private heads = new Map<AnyLevel, vscode.TextEditorDecorationType>();

  constructor(server: Server) {
    server.on("cordon/zones", (zones) => {
      const uri = keyOf(zones.uri);
      const document = vscode.workspace.textDocuments.find((open) => keyOf(open.uri) === uri);
      if (!document || (zones.version ?? document.version) !== document.version) return;
      this.files.set(uri, zones);
      this.draw(uri);
    });
    keep(
      server.onStateChange(() => {
        if (server.running) return server.meanings().then((meanings) => this.makeHeads(meanings), logFailure);
        this.files.clear();
        return this.draw();
      }),
    );
    keep(vscode.workspace.onDidCloseTextDocument(({ uri }) => this.files.delete(keyOf(uri))));
    keep(vscode.window.onDidChangeVisibleTextEditors(() => this.draw()));
    keep(vscode.window.onDidChangeActiveTextEditor(() => this.tellMenus()));
    keep(vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cordon") && this.draw()));
  }

  of(uri: string | vscode.Uri): Zones | undefined {
    return this.files.get(keyOf(uri));
  }

  /** Returns the smallest zone that the user made at a line. */
  zoneAt(uri: string, line: number): Zone | undefined {
    return this.of(uri)
      ?.zones.filter(({ start, end, copyOf }) => start <= line && line <= end && !copyOf)
      .sort((a, b) => a.end - a.start - (b.end - b.start))[0];
  }

  tint(editor: vscode.TextEditor, zones: Zone[]): void {
    for (const [level, type] of this.tints) editor.setDecorations(type, stretches(zones, level));
  }

  /** An icon's hover is a part of its type, and has the server's words. */
  private makeHeads(meanings: Meanings): void {
    for (const type of this.heads.values()) type.dispose();
    this.heads = new Map(allLevels.map((level) => [level, keep(headType(level, meanings[level]))]));
    this.draw();
  }

  private draw(only?: string): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri } = editor.document;
      if (uri.scheme === "file" && (!only || only === keyOf(uri))) this.drawIn(editor, this.of(uri));
    }
    this.tellMenus();
  }

  private drawIn(editor: vscode.TextEditor, file: Zones | undefined): void {
    const settings = vscode.workspace.getConfiguration("cordon.zones");
    const zones = file?.zones ?? [];
    const heads = file ? headsOf(file) : [];
    this.tint(editor, settings.get("tint", true) ? zones : []);
    for (const [level, type] of this.heads) {
      const options = heads
        .filter((head) => head.level === level)
        .map(({ line, label }) => ({
          range: rangeOf(line),
          renderOptions: settings.get("labels", true) ? { after: { contentText: brief(label, 60) } } : {},
        }));
      editor.setDecorations(type, options);
    }
  }

  /** The line-number menu offers notes and unlocking only on these lines. */
  private tellMenus(): void {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const zones = (uri && this.of(uri)?.zones) ?? [];
    const lines = zones.flatMap(({ start, end }) => Array.from({ length: end - start + 1 }, (_, i) => start + i));
    setContext("lockedLines", lines);
    setContext("hasZones", zones.length > 0);
  }
}
