// The proposal in the editor's own diff view, a file at a time.

import * as vscode from "vscode";
import { button, command, keep, logFailure, nameOf, rangeOf } from "../editor";
import type { ChangedFile, Hunk } from "../protocol";
import { plural } from "../words";
import { iconOf } from "../zones/levels";
import { hunkButtons, lensesAt, reportButton } from "./lenses";
import { isOrdinary, type Proposals, type Shown } from "./proposals";

const before = "cordon-before";
const after = "cordon-after";

function uriOf(scheme: string, root: string, path: string): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${path}`, query: root });
}

function diffTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputTextDiff ? [{ tab, uri: tab.input.modified }] : []))
    .filter(({ uri }) => uri.scheme === after);
}

export class Diffs implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly textChanged = keep(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.textChanged.event;
  private readonly lensesChanged = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  private readonly consentMark = keep(
    vscode.window.createTextEditorDecorationType({
      light: { gutterIconPath: iconOf("confirm").light },
      dark: { gutterIconPath: iconOf("confirm").dark },
      gutterIconSize: "14px",
    }),
  );

  constructor(private readonly proposals: Proposals) {
    keep(vscode.workspace.registerTextDocumentContentProvider(before, this));
    keep(vscode.workspace.registerTextDocumentContentProvider(after, this));
    keep(vscode.languages.registerCodeLensProvider({ scheme: after }, this));
    keep(proposals.onChange(() => this.renew().catch(logFailure)));
    keep(vscode.window.onDidChangeVisibleTextEditors(() => this.mark()));
    keep(vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === after && this.mark()));
    command("openHunk", (shown: Shown) => this.open(shown));
    command("applyFile", () => proposals.apply(this.active()));
    command("declineFile", () => proposals.decline(this.active()));
    command("applyHunk", () => proposals.apply(this.atCursor()));
    command("declineHunk", () => proposals.decline(this.atCursor()));
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.find(uri)?.file[uri.scheme === before ? "before" : "after"] ?? "";
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const shown = this.find(document.uri);
    // No button may stand on a text that is not its own.
    if (!shown || document.getText() !== shown.file.after) return [];
    const ordinary = shown.hunks.filter(isOrdinary).length;
    return [
      ...lensesAt(1, reportButton(shown)),
      ...(ordinary > 1
        ? lensesAt(1, button(`$(check-all)\u00a0Apply ${plural(ordinary, "hunk")}`, "apply", shown))
        : []),
      ...shown.hunks.flatMap((hunk) =>
        lensesAt(Math.min(hunk.newStart, document.lineCount), ...hunkButtons(shown, hunk)),
      ),
    ];
  }

  /** Shows the first of the hunks. */
  async open({ root, hunks: [hunk] }: Shown): Promise<void> {
    if (!hunk) return;
    const [left, right] = [uriOf(before, root, hunk.path), uriOf(after, root, hunk.path)];
    const title = `${nameOf(right.toString())} (proposed)`;
    await vscode.commands.executeCommand("vscode.diff", left, right, title, { selection: rangeOf(hunk.newStart) });
  }

  private find(uri: vscode.Uri): (Shown & { file: ChangedFile }) | undefined {
    const shown = this.proposals.of(uri.query);
    const file = shown?.review.files.find(({ path }) => `/${path}` === uri.path);
    return shown && file && { ...shown, file, hunks: shown.hunks.filter(({ path }) => path === file.path) };
  }

  private active(): Shown {
    const open = diffTabs().find(({ tab }) => tab.isActive && tab.group.isActive);
    const shown = open && this.find(open.uri);
    if (!shown) throw new Error("open a file of the proposal first");
    return shown;
  }

  private atCursor(): Shown {
    const shown = this.active();
    const editor = vscode.window.activeTextEditor;
    const line = (editor?.selection.active.line ?? 0) + 1;
    const hasCursor = (hunk: Hunk): boolean => {
      const [start, lines] =
        editor?.document.uri.scheme === before ? [hunk.start, hunk.old] : [hunk.newStart, hunk.new];
      return start <= line && line < start + Math.max(1, lines.length);
    };
    const hunks = shown.hunks.filter(hasCursor).slice(0, 1);
    if (hunks.length === 0) throw new Error("put the cursor in a hunk first");
    return { ...shown, hunks };
  }

  private mark(): void {
    this.lensesChanged.fire();
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document.uri.scheme === after)) {
      const hunks = this.find(editor.document.uri)?.hunks.filter(({ confirm }) => confirm) ?? [];
      const ranges = hunks.map((hunk) => rangeOf(hunk.newStart, hunk.newStart + hunk.new.length - 1));
      editor.setDecorations(this.consentMark, ranges);
    }
  }

  /** Closes the diffs that are settled. If the user was in one, the next file takes its place. */
  private async renew(): Promise<void> {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === before || uri.scheme === after) this.textChanged.fire(uri);
    }
    this.mark();
    const settled = diffTabs().filter(({ uri }) => !this.find(uri));
    const next = this.proposals.of(settled.find(({ tab }) => tab.isActive && tab.group.isActive)?.uri.query);
    await vscode.window.tabGroups.close(settled.map(({ tab }) => tab));
    if (next) await this.open(next);
  }
}
