// All zones of the workspace: the side bar's list, and badges in the explorer.

import * as vscode from "vscode";
import { command, debounced, keep, keyOf, logFailure, nameOf } from "../editor";
import type { Detected, Meanings, ProjectZones, Release, Rule, Zone, Zones } from "../protocol";
import type { Server } from "../server";
import { Node, opening, Tree } from "../tree";
import { brief, lineSpan, plural, printable, when } from "../words";
import { detectedNodes, registerReleases } from "./detected";
import { colourOf, iconOf, pathLevels } from "./levels";

export class ZoneNode extends Node {
  constructor(
    readonly file: Zones,
    readonly zone: Zone,
    meanings: Meanings,
  ) {
    const { name, level, binds = level, label = level, note, privateNote, altered, docs, standIn } = zone;
    const place = zone.cell ? `cell ${zone.cell}` : lineSpan(zone);
    super(brief(name ?? label), {
      description: brief(
        [name && label, place, docs && "docs", standIn && "stand-in", altered && "changed", note]
          .filter(Boolean)
          .join(" · "),
      ),
      tooltip: printable(
        [
          meanings[binds],
          note && `Note: ${note}`,
          privateNote && `Private note: ${privateNote}`,
          standIn && `Stand-in: ${standIn}`,
        ]
          .filter(Boolean)
          .join("\n"),
      ),
      iconPath: iconOf(binds),
      contextValue: "zone",
      command: opening(file.uri, zone.start),
    });
  }
}

export class PathNode extends Node {
  readonly uri: string;

  constructor({ uri, path, level, note }: Rule, meanings: Meanings) {
    super(brief(path), {
      description: brief(note ? `${level} · ${note}` : level),
      tooltip: meanings[level] ?? level,
      iconPath: iconOf(level),
      contextValue: "rule",
      command: { title: "Reveal", command: "revealInExplorer", arguments: [vscode.Uri.parse(uri)] },
    });
    this.uri = uri;
  }
}

export class ReleaseNode extends Node {
  constructor(
    readonly root: string,
    readonly release: Release,
  ) {
    super(brief(release.what, 200), {
      description: release.time ? when(release.time) : "earlier",
      tooltip: printable(release.what),
      iconPath: new vscode.ThemeIcon("unlock"),
      contextValue: "release",
    });
  }

  static allOf({ root, releases = [] }: ProjectZones): ReleaseNode[] {
    return releases.map((release) => new ReleaseNode(root, release));
  }
}

function faultNode(why: string, look: Partial<vscode.TreeItem> = {}): Node {
  const iconPath = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
  return new Node(brief(why, 200), { tooltip: printable(why), iconPath, ...look });
}

function nodesOf(project: ProjectZones, detected: Detected | undefined, meanings: Meanings): Node[] {
  const { root, files, rules, error = detected?.error } = project;
  const released = new Node("Released", {
    id: `released ${root}`,
    iconPath: new vscode.ThemeIcon("history"),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  }).with(ReleaseNode.allOf(project));
  const fileNodes = files.map((file) =>
    new Node(brief(file.path), {
      id: file.uri,
      resourceUri: vscode.Uri.parse(file.uri),
      iconPath: vscode.ThemeIcon.File,
      tooltip: printable(file.path),
    }).with([
      ...(file.fault ? [faultNode(file.why ?? "closed", { command: opening(file.uri) })] : []),
      ...file.zones.map((zone) => new ZoneNode(file, zone, meanings)),
    ]),
  );
  return [
    ...(error ? [faultNode(error)] : []),
    ...fileNodes.filter((node) => node.children.length > 0),
    ...rules.map((rule) => new PathNode(rule, meanings)),
    ...(detected ? detectedNodes(detected) : []),
    ...(released.children.length > 0 ? [released] : []),
  ];
}

const viewId = "cordon.zones";
const badges = { closed: "⊘", interface: "ƒ", readonly: "≡", confirm: "◇" };

export class ZoneList implements vscode.FileDecorationProvider {
  private readonly tree = new Tree(viewId);
  private readonly changed = keep(new vscode.EventEmitter<undefined>());
  readonly onDidChangeFileDecorations = this.changed.event;
  private files = new Map<string, Zones>();
  private rules: Rule[] = [];
  private projects: ProjectZones[] = [];
  private detected: Detected[] = [];
  private meanings: Meanings = {};
  private drawn = "";
  /** One search runs at a time. A change during it makes another one due. */
  private searching = false;
  private searchIsDue = false;

  constructor(private readonly server: Server) {
    const renewSoon = debounced(400, () => this.renew());
    server.on("cordon/changed", renewSoon);
    keep(server.onStateChange(renewSoon));
    keep(vscode.workspace.onDidChangeWorkspaceFolders(renewSoon));
    keep(this.tree.view.onDidChangeVisibility(renewSoon));
    keep(vscode.window.registerFileDecorationProvider(this));
    registerReleases(server);
    command("listZones", () => vscode.commands.executeCommand("cordon.zones.focus"));
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const key = keyOf(uri);
    const file = this.files.get(key);
    if (file?.fault) return { badge: "!", tooltip: "Cordon: closed by a fault", color: colourOf("hidden") };
    const over = this.rules.filter((rule) => `${key}/`.startsWith(`${rule.uri}/`));
    const level = file?.level ?? pathLevels.find((level) => over.some((rule) => rule.level === level));
    if (level) return { badge: badges[level], tooltip: `Cordon: ${level}` };
    return file?.zones.length ? { badge: "§", tooltip: `Cordon: ${plural(file.zones.length, "zone")}` } : undefined;
  }

  private async renew(): Promise<void> {
    this.meanings = this.server.running ? await this.server.meanings() : {};
    this.projects = this.server.running ? await this.server.request("cordon/listZones", {}) : [];
    this.draw();
    await this.search();
  }

  /** Asks for what nobody locked. That reads the whole project, so it waits until the list is on screen. */
  private async search(): Promise<void> {
    this.searchIsDue = true;
    if (this.searching) return;
    this.searching = true;
    while (this.searchIsDue && this.tree.view.visible && this.server.running) {
      this.searchIsDue = false;
      const request = this.server.request("cordon/detected", {}).catch(logFailure);
      if (this.detected.length === 0) void vscode.window.withProgress({ location: { viewId } }, () => request);
      this.detected = (await request) ?? [];
      this.draw();
    }
    this.searching = false;
  }

  private draw(): void {
    const { projects, detected, meanings } = this;
    const now = JSON.stringify([projects, detected], (key, value) => (key === "version" ? undefined : value));
    if (now === this.drawn) return;
    this.drawn = now;
    this.files = new Map(projects.flatMap(({ files }) => files.map((file) => [keyOf(file.uri), file])));
    this.rules = projects.flatMap(({ rules }) => rules.map((rule) => ({ ...rule, uri: keyOf(rule.uri) })));
    this.changed.fire(undefined);
    const folders = projects
      .map((project) => {
        const more = detected.find(({ root }) => root === project.root);
        const folder = new Node(nameOf(project.root), { iconPath: new vscode.ThemeIcon("root-folder") });
        return folder.with(nodesOf(project, more, meanings));
      })
      .filter((folder) => folder.children.length > 0);
    this.tree.show(projects.length > 1 ? folders : (folders[0]?.children ?? []));
    // A row for what was detected takes the place of the view's welcome text.
    const isBare = projects.every(({ files, rules }) => files.length + rules.length === 0);
    this.tree.view.message = isBare && folders.length > 0 ? "Nothing is locked yet." : "";
  }
}
