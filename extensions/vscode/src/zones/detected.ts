// The rows for what is concealed though nobody locked it: copies, secrets, and paths that are closed by default.

import * as vscode from "vscode";
import { command, mention, wholeLines } from "../editor";
import type { Detected, Place, Zone, Zones } from "../protocol";
import type { Server } from "../server";
import { Node, opening } from "../tree";
import { brief, lineSpan, plural, printable } from "../words";
import { iconOf } from "./levels";

type Secret = Detected["secrets"][number];

/** A row with the thing that its action releases. */
class Row<T> extends Node {
  constructor(
    readonly subject: T,
    label: string,
    look: Partial<vscode.TreeItem>,
  ) {
    super(brief(label), look);
  }
}

const folded = vscode.TreeItemCollapsibleState.Collapsed;

function copyRow(file: Zones, zone: Zone): Node {
  return new Row({ file, zone }, zone.name ?? file.path, {
    description: brief(
      [zone.name && file.path, zone.cell ? `cell ${zone.cell}` : lineSpan(zone)].filter(Boolean).join(" · "),
    ),
    tooltip: printable(`${file.path}, ${lineSpan(zone)}: ${zone.level}, a copy from ${zone.copyOf}`),
    iconPath: iconOf(zone.level),
    contextValue: "copy",
    command: opening(file.uri, zone.start),
  });
}

function copiesRow(group: Detected["copies"][number]): Node {
  const rows = group.files.flatMap((file) => file.zones.map((zone) => copyRow(file, zone)));
  return new Row<Place>(group, `Copies of ${group.path}`, {
    id: `copies ${group.uri}`,
    description: `${rows.length} in ${plural(group.files.length, "file")}`,
    iconPath: new vscode.ThemeIcon("copy"),
    contextValue: "copies",
    collapsibleState: folded,
  }).with(rows);
}

function secretRow(secret: Secret): Node {
  return new Row(secret, `${secret.path}:${secret.line}`, {
    description: brief(secret.masked),
    tooltip: printable(`The model gets: ${secret.masked}`),
    contextValue: "secret",
    command: opening(secret.uri, secret.line),
  });
}

function causeRow(root: string, { cause, paths, more = 0 }: Detected["closed"][number]): Node {
  const rows: Node[] = paths.map(
    (place) =>
      new Row(place, place.path, {
        tooltip: printable(place.path),
        contextValue: "closed",
        command: { title: "Reveal", command: "revealInExplorer", arguments: [vscode.Uri.parse(place.uri)] },
      }),
  );
  return new Node(brief(cause), {
    id: `closed ${root} ${cause}`,
    description: `${paths.length + more}`,
    ...(paths.length > 5 && { collapsibleState: folded }),
  }).with(more > 0 ? [...rows, new Node(`and ${more} more`)] : rows);
}

export function detectedNodes({ root, copies, secrets, closed }: Detected): Node[] {
  const group = (label: string, iconPath: vscode.IconPath, count: number, rows: Node[]): Node =>
    new Node(label, { id: `${label} ${root}`, description: `${count}`, iconPath, collapsibleState: folded }).with(rows);
  const closedCount = closed.reduce((sum, { paths, more = 0 }) => sum + paths.length + more, 0);
  const causes = closed.map((each) => causeRow(root, each));
  return [
    ...copies.map(copiesRow),
    group("Masked secrets", new vscode.ThemeIcon("key"), secrets.length, secrets.map(secretRow)),
    group("Closed by default", iconOf("closed"), closedCount, causes),
  ].filter((node) => node.children.length > 0);
}

/** Registers the action of each kind of row. */
export function registerReleases(server: Server): void {
  command("releaseCopies", ({ subject }: Row<Place>) =>
    server.run("cordon.unlockCopies", { uri: subject.uri, ask: true }),
  );
  command("releaseCopy", async ({ subject: { file, zone } }: Row<{ file: Zones; zone: Zone }>) => {
    await server.run("cordon.unlockZone", { ...wholeLines(file.uri, zone), level: zone.level });
    mention(`Released the copy in ${file.path}, ${lineSpan(zone)}`);
  });
  command("allowSecret", async ({ subject: { uri, path, line, token } }: Row<Secret>) => {
    await server.run("cordon.allowSecret", { ...wholeLines(uri, { start: line, end: line }), token });
    mention(`No longer masked: the value at ${path}:${line}`);
  });
  command("openPath", ({ subject }: Row<Place>) => server.run("cordon.unlockPath", { uri: subject.uri, ask: true }));
}
