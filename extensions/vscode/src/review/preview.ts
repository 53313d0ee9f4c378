// An inline edit's hunks, drawn in the source file itself. The buffer does not change until one is applied.

import * as vscode from "vscode";
import { button, command, keep, rangeOf, setContext } from "../editor";
import type { Hunk } from "../protocol";
import { fenced } from "../words";
import { hunkButtons, lensesAt, reportButton } from "./lenses";
import { isOrdinary, type Proposals, type Shown } from "./proposals";

interface Subject {
  document: vscode.TextDocument;
  root: string;
  path: string;
  run: string;
}

/** Returns the line under which a hunk's new lines go. */
function lastLineOf(hunk: Hunk): number {
  return Math.max(1, hunk.start + hunk.old.length - 1);
}

export class Preview implements vscode.CodeLensProvider {
  private readonly changed = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.changed.event;
  // A comment thread is the one stable way to put lines of text between those of a file.
  private readonly comments = keep(vscode.comments.createCommentController("cordon", "Cordon"));
  private readonly removed = keep(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: new vscode.ThemeColor("diffEditor.removedLineBackground"),
    }),
  );
  private readonly threads: vscode.CommentThread[] = [];
  private subject: Subject | undefined;

  constructor(private readonly proposals: Proposals) {
    keep(vscode.languages.registerCodeLensProvider({ scheme: "file" }, this));
    keep(proposals.onChange(() => this.draw()));
    keep(vscode.window.onDidChangeActiveTextEditor(() => this.tint()));
    command("acceptEdit", () => this.withShown((shown) => proposals.apply(shown)));
    command("rejectEdit", () => this.withShown((shown) => proposals.decline(shown)));
  }

  show(subject: Subject): void {
    this.subject = subject;
    this.draw();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const shown = document === this.subject?.document && this.shown();
    if (!shown) return [];
    return shown.hunks.flatMap((hunk, index) => {
      const buttons = hunkButtons(shown, hunk);
      if (index === 0) {
        if (shown.hunks.filter(isOrdinary).length > 1)
          buttons.push(button("$(check-all)\u00a0Apply all", "apply", shown));
        buttons.push(button("Open the diff", "openHunk", shown), reportButton(shown));
      }
      return lensesAt(Math.min(hunk.start, document.lineCount), ...buttons);
    });
  }

  private shown(): Shown | undefined {
    const all = this.proposals.of(this.subject?.root);
    if (!all || all.review.run !== this.subject?.run) return undefined;
    const hunks = all.hunks.filter(({ path, earlier }) => path === this.subject?.path && !earlier);
    return hunks.length > 0 ? { ...all, hunks } : undefined;
  }

  private async withShown(settle: (shown: Shown) => Promise<void>): Promise<void> {
    const shown = this.shown();
    if (shown) await settle(shown);
  }

  private draw(): void {
    for (const thread of this.threads.splice(0)) thread.dispose();
    const shown = this.shown();
    if (!shown) this.subject = undefined;
    for (const hunk of shown?.hunks ?? []) {
      if (this.subject && hunk.new.length > 0) this.threads.push(this.threadFor(this.subject.document, hunk));
    }
    this.tint();
    this.changed.fire();
  }

  private threadFor(document: vscode.TextDocument, hunk: Hunk): vscode.CommentThread {
    const body = new vscode.MarkdownString(fenced(hunk.new, document.languageId));
    const atTop = hunk.old.length === 0 && hunk.start <= 1;
    const name = hunk.old.length > 0 ? "Replace the red lines with" : atTop ? "Add at the top of the file" : "Add here";
    const comment = { body, author: { name }, mode: vscode.CommentMode.Preview };
    const thread = this.comments.createCommentThread(document.uri, rangeOf(lastLineOf(hunk)), [comment]);
    thread.label = hunk.confirm ? "Cordon: this change needs your separate consent" : "Cordon's edit";
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }

  private tint(): void {
    const hunks = this.shown()?.hunks.filter((hunk) => hunk.old.length > 0) ?? [];
    const ranges = hunks.map((hunk) => rangeOf(hunk.start, lastLineOf(hunk)));
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.removed, editor.document === this.subject?.document ? ranges : []);
    }
    setContext("previewing", !!this.subject && vscode.window.activeTextEditor?.document === this.subject.document);
  }
}
