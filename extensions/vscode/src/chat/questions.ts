import * as vscode from "vscode";
import { keep } from "../editor";
import type { AskedQuestion } from "../protocol";
import type { Server } from "../server";
import type { ChatState } from "./messages";

/** The questions of the filter, Cordon and the model that wait for the user. One that is taken down has no answer. */
export class Questions {
  private readonly waiting = new Map<number, { question: AskedQuestion; resolve: (answer: string | null) => void }>();
  private readonly changed = keep(new vscode.EventEmitter<{ asked: boolean }>());
  readonly onChange = this.changed.event;
  private count = 0;

  constructor(server: Server) {
    server.answer = (question, token) =>
      new Promise((resolve) => {
        const id = ++this.count;
        this.waiting.set(id, { question, resolve });
        token.onCancellationRequested(() => this.answer(id, null));
        this.changed.fire({ asked: true });
      });
    server.on("cordon/event", ({ root, kind }) => (kind === "done" || kind === "error") && this.takeDown(root));
    keep(server.onStateChange(() => this.takeDown()));
  }

  get open(): ChatState["questions"] {
    return [...this.waiting].map(([id, { question }]) => ({ ...question, id }));
  }

  answer(id: number, answer: string | null): void {
    this.waiting.get(id)?.resolve(answer);
    if (this.waiting.delete(id)) this.changed.fire({ asked: false });
  }

  takeDown(root?: string): void {
    for (const [id, { question }] of this.waiting) {
      if (!root || question.root === root) this.answer(id, null);
    }
  }
}
