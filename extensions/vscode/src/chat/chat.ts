import * as vscode from "vscode";
import {
  command,
  invoke,
  isCancellation,
  keep,
  linesOf,
  nameOf,
  showFailure,
  sourceEditor,
  spanOf,
  tell,
} from "../editor";
import type { Projects } from "../projects";
import type { Lines } from "../protocol";
import { headline, type Proposals } from "../review/proposals";
import type { Server } from "../server";
import { brief, lineSpan, messageOf, plural, when } from "../words";
import type { Marks } from "../zones/marks";
import type { FromPage, RunEvent } from "./messages";
import type { Page } from "./page";
import type { Questions } from "./questions";

interface Conversation {
  id: string;
  /** A conversation belongs to the project that the user was in at its first message. */
  root?: string;
  events: RunEvent[];
}

function labelOf(lines: Lines): string {
  return `${nameOf(lines.uri)}, ${lineSpan(spanOf(lines))}`;
}

/** The conversation on show, its turns and its history. */
export class Chat {
  private conversation: Conversation = { id: crypto.randomUUID(), events: [] };
  /** Set while a turn is under way. It has opened once the server has sent an event. */
  private turn: { stop: vscode.CancellationTokenSource; opened: boolean; ended: boolean } | undefined;

  constructor(
    private readonly server: Server,
    private readonly projects: Projects,
    private readonly proposals: Proposals,
    private readonly marks: Marks,
    private readonly questions: Questions,
    private readonly page: Page,
  ) {
    server.on("cordon/event", ({ chat, root: _, ...event }) => {
      if (chat !== this.conversation.id) return;
      if (this.turn) Object.assign(this.turn, { opened: true, ended: event.kind === "done" || event.kind === "error" });
      this.add(event);
    });
    keep(page.onMessage((message) => this.receive(message).catch(showFailure)));
    keep(questions.onChange(({ asked }) => asked && page.reveal(true)));
    const causes: vscode.Event<unknown>[] = [projects.onChange, proposals.onChange, questions.onChange];
    for (const cause of causes) keep(cause(() => this.draw()));
    command("chat", () => page.reveal(false));
    command("newChat", () => this.switchTo({ id: crypto.randomUUID(), events: [] }));
    command("chatHistory", () => this.pickFromHistory());
    command("explain", () => this.explain(linesOf(sourceEditor().document.uri, sourceEditor().selection)));
    command("explainLines", (lines: Lines) => this.explain(lines));
  }

  private get root(): string | undefined {
    return this.conversation.root ?? this.projects.current?.root;
  }

  private selection(): Lines | undefined {
    const editor = vscode.window.activeTextEditor;
    const file = editor && this.marks.of(editor.document.uri);
    if (!file || file.root !== this.root || file.level === "closed" || editor.selection.isEmpty) return undefined;
    return linesOf(editor.document.uri, editor.selection);
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        this.page.post({ type: "transcript", events: this.conversation.events });
        return this.draw();
      case "send":
        return this.send(message.text, message.withSelection ? this.selection() : undefined);
      case "answer":
        return this.questions.answer(message.id, message.answer);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "action":
        if (message.action === "stop") return this.stop();
        if (["review", "undo", "setUp"].includes(message.action)) await invoke(message.action, this.root);
    }
  }

  private async send(instruction: string, lines: Lines | undefined): Promise<void> {
    if (this.turn) return this.page.post({ type: "unsent", text: instruction });
    const turn = { stop: new vscode.CancellationTokenSource(), opened: false, ended: false };
    const bound = this.conversation.root;
    this.turn = turn;
    this.draw();
    try {
      const root = bound ?? (await this.projects.currentRoot());
      this.conversation.root = root;
      const argument = { uri: root, ...lines, chat: this.conversation.id, instruction };
      await this.server.run("cordon.chat", argument, turn.stop.token);
      await this.proposals.renew(root);
    } catch (error) {
      if (!turn.ended && !isCancellation(error)) this.add({ kind: "error", text: messageOf(error) });
      if (!turn.opened) {
        this.conversation.root = bound;
        this.page.post({ type: "unsent", text: instruction });
      }
    } finally {
      this.turn = undefined;
      turn.stop.dispose();
      this.draw();
    }
  }

  private stop(): void {
    this.turn?.stop.cancel();
    this.questions.takeDown(this.root);
  }

  private async explain(lines: Lines): Promise<void> {
    const { text } = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: "Cordon: explaining", cancellable: true },
      (_, token) => this.server.run("cordon.explain", lines, token),
    );
    this.add({ kind: "explanation", tool: labelOf(lines), text });
    await this.page.reveal(true);
  }

  private async pickFromHistory(): Promise<void> {
    const root = await this.projects.currentRoot();
    const chats = await this.server.request("cordon/chats", { uri: root });
    if (chats.length === 0) return tell(`${nameOf(root)} has no chats yet`);
    const items = chats.map(({ id, title, time }) => ({ label: brief(title), description: when(time), id }));
    const choice = await vscode.window.showQuickPick(items, { title: `Cordon: chats in ${nameOf(root)}` });
    if (!choice) return;
    const { id, events } = await this.server.request("cordon/chat", { uri: root, chat: choice.id });
    await this.switchTo({ id, root, events });
  }

  private async switchTo(conversation: Conversation): Promise<void> {
    if (this.turn) throw new Error("the agent is still at work in this chat; wait, or stop it");
    this.conversation = conversation;
    this.page.post({ type: "transcript", events: conversation.events });
    this.draw();
    await this.page.reveal(false);
  }

  private add(event: RunEvent): void {
    this.conversation.events.push(event);
    this.page.post({ type: "event", event });
  }

  private draw(): void {
    const status = this.projects.statusOf(this.root);
    const shown = this.proposals.of(this.root);
    const tests = headline(shown?.review.report);
    const selection = this.selection();
    const project = status && this.projects.all.length > 1 ? nameOf(status.root) : "";
    this.page.post({
      type: "state",
      state: {
        busy: !!this.turn,
        model: [project, status?.model].filter(Boolean).join(" · "),
        modelProblem: status?.modelProblem && !status.model ? "No model is set up." : (status?.modelProblem ?? ""),
        selection: selection ? labelOf(selection) : "",
        proposal: shown && {
          summary: `${plural(shown.hunks.length, "hunk")} in ${plural(shown.review.files.length, "file")}`,
          tests: tests.text,
          clean: tests.clean,
        },
        canUndo: status?.canUndo ?? false,
        questions: this.questions.open,
      },
    });
  }
}
