import * as vscode from "vscode";
import { debounced, keep, keyOf, logFailure } from "./editor";
import type { Status } from "./protocol";
import type { Server } from "./server";

/** The status of each project, and which of them the user is in. A project is named by the URI of its root. */
export class Projects {
  private readonly statuses = new Map<string, Status>();
  private readonly changed = keep(new vscode.EventEmitter<void>());
  readonly onChange = this.changed.event;
  private root: string | undefined;
  private asked = 0;
  /** Whether suggestions are made at the cursor, if that is in a file. */
  atCursor: Status["suggestions"] | undefined;

  constructor(private readonly server: Server) {
    const locateSoon = debounced(150, () => this.locate());
    server.on("cordon/status", (status) => {
      this.statuses.set(status.root, status);
      this.changed.fire();
      locateSoon();
    });
    server.on("cordon/zones", locateSoon);
    keep(vscode.window.onDidChangeActiveTextEditor(locateSoon));
    keep(
      vscode.window.onDidChangeTextEditorSelection((e) => e.textEditor.document.uri.scheme === "file" && locateSoon()),
    );
    keep(vscode.window.onDidChangeWindowState(locateSoon));
    keep(server.onStateChange(() => this.reset()));
    keep(vscode.workspace.onDidChangeWorkspaceFolders(() => this.reset()));
  }

  /** The project of the active file, or else the one that the user was last in. */
  get current(): Status | undefined {
    return this.statusOf(this.root);
  }

  get all(): Status[] {
    return [...this.statuses.values()];
  }

  statusOf(root: string | undefined): Status | undefined {
    return root === undefined ? undefined : this.statuses.get(root);
  }

  async currentRoot(): Promise<string> {
    await this.locate();
    if (!this.root) throw new Error("open a folder or a file first");
    return this.root;
  }

  private reset(): void {
    this.statuses.clear();
    this.root = this.atCursor = undefined;
    this.changed.fire();
    if (!this.server.running) return;
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      this.server.request("cordon/status", { uri: keyOf(folder.uri) }).then((status) => {
        this.statuses.set(status.root, status);
        this.changed.fire();
      }, logFailure);
    }
    this.locate().catch(logFailure);
  }

  private async locate(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const cursor = editor?.document.uri.scheme === "file" && {
      uri: keyOf(editor.document.uri),
      position: { line: editor.selection.active.line, character: editor.selection.active.character },
    };
    const uri = this.root ?? vscode.workspace.workspaceFolders?.[0]?.uri.toString();
    const place = cursor || (uri && { uri });
    if (!place) return;
    const turn = ++this.asked;
    const status = await this.server.request("cordon/status", place);
    if (turn !== this.asked && this.root) return;
    this.root = status.root;
    this.atCursor = cursor ? status.suggestions : undefined;
    this.statuses.set(status.root, status);
    this.changed.fire();
  }
}
