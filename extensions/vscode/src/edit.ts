// Inline edits and quick fixes: one run on some lines, whose result shows in place.

import * as vscode from "vscode";
import { command, invoke, linesOf, sourceEditor, spanOf, tell } from "./editor";
import type { Lines, Outcome } from "./protocol";
import type { Preview } from "./review/preview";
import type { Proposals } from "./review/proposals";
import type { Server } from "./server";
import { brief, lineSpan, plural } from "./words";
import type { Marks } from "./zones/marks";

export class InlineEdits {
  private lastInstruction = "";

  constructor(
    private readonly server: Server,
    private readonly marks: Marks,
    private readonly proposals: Proposals,
    private readonly preview: Preview,
  ) {
    command("edit", () => this.edit());
    command("ask", (lines: Lines) => this.run(lines, (token) => server.run("cordon.ask", lines, token)));
    command("fix", (lines: Lines & { diagnostic: string }) =>
      this.run(lines, (token) => server.run("cordon.fix", lines, token)),
    );
    command("insert", (text: string) => this.insert(text));
  }

  /** Proposes code from the chat, and takes the user there to decide on it. */
  private async insert(text: string): Promise<void> {
    const { document, selection, viewColumn } = sourceEditor();
    const lines = linesOf(document.uri, selection);
    await vscode.window.showTextDocument(document, viewColumn);
    await this.run(lines, () => this.server.run("cordon.insert", { ...lines, text }));
  }

  private async edit(): Promise<void> {
    const { document, selection } = sourceEditor();
    const lines = linesOf(document.uri, selection);
    const instruction = await vscode.window.showInputBox({
      title: `Cordon: edit ${lineSpan(spanOf(lines))}`,
      placeHolder: "Say what to change",
      value: this.lastInstruction,
    });
    if (!instruction?.trim()) return;
    this.lastInstruction = instruction;
    await this.run(lines, (token) => this.server.run("cordon.ask", { ...lines, instruction }, token));
  }

  private async run(lines: Lines, start: (token: vscode.CancellationToken) => Promise<Outcome>): Promise<void> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(lines.uri));
    const { root } = await this.server.request("cordon/status", { uri: lines.uri });
    const { run, reply, refused } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Cordon", cancellable: true },
      (progress, token) => {
        progress.report({ message: `working on ${lineSpan(spanOf(lines))}` });
        const steps = this.server.on("cordon/event", (event) => {
          if (event.root !== root || event.kind !== "step") return;
          progress.report({ message: brief(`${event.tool} ${event.text}`) });
        });
        return start(token).finally(() => steps.dispose());
      },
    );
    await this.proposals.renew(root);
    const review = this.proposals.of(root)?.review;
    const fresh = review?.run === run ? review.hunks.filter(({ earlier }) => !earlier) : [];
    const refusals = refused?.length
      ? `${plural(refused.length, "edit")} refused: ${brief(refused[0] ?? "", 200)} `
      : "";
    if (fresh.length === 0) return tell(`${refusals}No change was proposed.${reply && ` The model says: ${reply}`}`);
    if (refusals) tell(refusals);
    const path = this.marks.of(lines.uri)?.path;
    if (path && fresh.every((hunk) => hunk.path === path && hunk.kind === "edit")) {
      this.preview.show({ document, root, path, run });
    } else {
      await invoke("review", root);
    }
  }
}
