// The journal of the current project, and its audit.

import * as vscode from "vscode";
import type { Documents } from "./documents";
import { button, command, debounced, keep, nameOf, rangeOf } from "./editor";
import type { Projects } from "./projects";
import type { Entry as BareEntry } from "./protocol";
import type { Server } from "./server";
import { Node, Tree } from "./tree";
import { brief, plural, printable, when } from "./words";

const listed = 200;

type Entry = BareEntry & { purpose?: string; task?: string };

/** Returns the kind of an entry, with its task or its file. */
function titleOf(entry: Entry): string {
  const kind = entry.purpose ?? entry.kind;
  const subject = entry.task ?? entry.path;
  return kind.charAt(0).toUpperCase() + kind.slice(1) + (subject ? `: ${subject}` : "");
}

class EntryNode extends Node {
  constructor(
    readonly root: string,
    readonly entry: Entry,
  ) {
    super(brief(titleOf(entry), 100));
    this.id = `${root} ${entry.id}`;
    this.description = when(entry.time);
    if (entry.kind !== "request") {
      this.iconPath = new vscode.ThemeIcon(entry.kind.startsWith("refus") ? "shield" : "note");
      this.tooltip = printable(entry.detail ?? entry.kind);
      return;
    }
    this.iconPath = new vscode.ThemeIcon("arrow-up");
    if (entry.model) this.description += ` · sent to ${brief(entry.model)}`;
    this.description += ` · ${plural(entry.characters, "character")}`;
    if (entry.agent) this.description += ` · by ${brief(entry.agent)}`;
    this.contextValue = "request";
    this.command = button("Show what was new", "showRequest", this);
    this.tooltip = printable(
      [
        titleOf(entry),
        `Request ${entry.id}${entry.model ? ` to ${entry.model}` : ""}: ${entry.status ?? "no answer yet"}`,
        `${entry.input_tokens} tokens in, ${entry.output_tokens} out`,
        ...(entry.files ?? []).map((file) => `${file.path} (${plural(file.concealed, "line")} concealed)`),
        ...(entry.untraced ? [`${plural(entry.untraced, "line")} of output that cannot be traced to a file`] : []),
      ].join("\n"),
    );
  }
}

export function showJournal(server: Server, projects: Projects, documents: Documents): void {
  const tree = new Tree("cordon.journal");
  let shown: string | undefined;
  const renewSoon = debounced(300, async () => {
    const root = projects.current?.root;
    if (!root || !tree.view.visible) return;
    shown = root;
    const { entries = [] } = await server.run("cordon.journal", { uri: root });
    const nodes: Node[] = entries.slice(-listed).map((entry) => new EntryNode(root, entry));
    if (entries.length > listed) {
      nodes.unshift(new Node("Older entries…", { command: button("Show all", "journalText") }));
    }
    tree.view.description = projects.all.length > 1 ? nameOf(root) : "";
    tree.show(nodes.reverse());
  });
  server.on("cordon/changed", renewSoon);
  server.on("cordon/status", renewSoon);
  keep(tree.view.onDidChangeVisibility(renewSoon));
  keep(projects.onChange(() => projects.current?.root !== shown && renewSoon()));

  command("journal", () => vscode.commands.executeCommand("cordon.journal.focus").then(renewSoon));
  command("journalText", async () => {
    const { text } = await server.run("cordon.journal", { uri: await projects.currentRoot() });
    await documents.show("Journal", text);
  });
  offerRequests(server, documents);
}

/** A request opens on what was new in it, with a lens that leads to its exact bytes. */
function offerRequests(server: Server, documents: Documents): void {
  const opened = new WeakMap<vscode.TextDocument, EntryNode>();
  const changed = keep(new vscode.EventEmitter<void>());
  const read = ({ root, entry }: EntryNode): Promise<{ text: string; added?: string }> =>
    server.run("cordon.journal", { uri: root, request: entry.id });
  keep(
    vscode.languages.registerCodeLensProvider(
      { scheme: "cordon-text" },
      {
        onDidChangeCodeLenses: changed.event,
        provideCodeLenses: (document) => {
          const node = opened.get(document);
          return node ? [new vscode.CodeLens(rangeOf(1), button("Show the exact bytes", "showBytes", node))] : [];
        },
      },
    ),
  );
  command("showBytes", async (node: EntryNode) => {
    await documents.show(`Request ${node.entry.id}, exact bytes.txt`, (await read(node)).text);
  });
  command("showRequest", async (node: EntryNode) => {
    const { text, added = text } = await read(node);
    await documents.show(`Request ${node.entry.id}.txt`, added);
    const document = vscode.window.activeTextEditor?.document;
    if (document) opened.set(document, node);
    changed.fire();
  });
}

/** The page opens in a tab, since a browser cannot reach the files of a remote workspace. */
export function offerAudit(server: Server, projects: Projects): void {
  command("audit", async () => {
    const uri = await projects.currentRoot();
    const progress = { location: vscode.ProgressLocation.Notification, title: "Cordon: auditing the project" };
    const { text } = await vscode.window.withProgress(progress, () => server.run("cordon.audit", { uri }));
    const options = { enableScripts: false, enableFindWidget: true, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel("cordon.audit", "Audit", vscode.ViewColumn.Active, options);
    panel.webview.html = text;
  });
}
