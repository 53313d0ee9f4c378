import * as vscode from "vscode";
import {
  command,
  invoke,
  isCancellation,
  keep,
  linesOf,
  logFailure,
  nameOf,
  showFailure,
  sourceEditor,
} from "../editor";
import type { Projects } from "../projects";
import type { Lines } from "../protocol";
import { headline, type Proposals } from "../review/proposals";
import { tellUnsaved } from "../review/unsaved";
import type { Server } from "../server";
import { messageOf, plural } from "../words";
import type { Marks } from "../zones/marks";
import type { Conversation, SavedChat } from "./conversation";
import type { FromPage } from "./messages";
import type { Page } from "./page";
import { pickChat, pickModel } from "./pickers";
import { labelOf, openPath, type Place, placeIn } from "./place";
import type { Questions } from "./questions";

/** What the user sends. With `turn` it replaces that message, and with no text it repeats it. */
interface Message {
  text: string;
  place?: Place;
  turn?: number;
}

/** The turns of the conversation on show, and all else that the chat's page asks for. */
export class Chat {
  /** Set while a turn is under way. It has opened once the server has sent an event. */
  private turn: { stop: vscode.CancellationTokenSource; opened: boolean; ended: boolean } | undefined;
  /** The messages that wait for the turn to end. */
  private readonly queue: Message[] = [];
  /** The model that was set up when that was last known. */
  private configured = "";

  constructor(
    private readonly server: Server,
    private readonly projects: Projects,
    private readonly proposals: Proposals,
    private readonly marks: Marks,
    private readonly questions: Questions,
    private readonly page: Page,
    private readonly conversation: Conversation,
  ) {
    server.on("cordon/event", ({ chat, root: _, ...event }) => {
      if (chat !== conversation.id) return;
      if (this.turn) Object.assign(this.turn, { opened: true, ended: event.kind === "done" || event.kind === "error" });
      conversation.add(event);
    });
    server.on("cordon/changed", ({ root }) => {
      if (root === conversation.root && !this.turn) conversation.catchUp(() => !this.turn).catch(logFailure);
    });
    keep(server.onStateChange(() => server.running && conversation.restore().then(() => this.draw(), logFailure)));
    keep(page.onMessage((message) => this.receive(message).catch(showFailure)));
    keep(questions.onChange(({ asked }) => asked && page.reveal(true)));
    keep(projects.onChange(() => this.followSetUp()));
    const causes: vscode.Event<unknown>[] = [projects.onChange, proposals.onChange, questions.onChange];
    for (const cause of causes) keep(cause(() => this.draw()));
    command("chat", () => page.reveal(false));
    command("newChat", () => this.switchTo(undefined, { id: crypto.randomUUID() }));
    command("chatHistory", () => this.pickFromHistory());
    command("chatModel", () => this.pickModel());
    command("explain", () => this.explain(linesOf(sourceEditor().document.uri, sourceEditor().selection)));
    command("explainLines", (lines: Lines) => this.explain(lines));
  }

  private get root(): string | undefined {
    return this.conversation.root ?? this.projects.current?.root;
  }

  private get place(): Place | undefined {
    return placeIn(this.root, this.projects, this.marks);
  }

  private get model(): string {
    return this.conversation.model ?? this.projects.statusOf(this.root)?.model ?? "";
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        this.conversation.draw();
        return this.draw();
      case "send":
        return this.send({ ...message, place: message.withPlace ? this.place : undefined });
      case "unqueue":
        return this.giveBack(this.queue.splice(message.index, 1));
      case "goBack":
        return this.goBack(message.turn);
      case "complete":
        return this.complete(message.typed).catch(logFailure);
      case "open":
        return this.root ? openPath(this.root, message.path, message.line, this.proposals) : undefined;
      case "answer":
        return this.questions.answer(message.id, message.answer);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "insert":
        return invoke("insert", message.text);
      case "action":
        if (message.action === "stop") return this.stop();
        if (["review", "undo", "setUp", "chatModel"].includes(message.action)) await invoke(message.action, this.root);
    }
  }

  /** Sends a message, and then those that the user has queued meanwhile. After a stop or a failure, they come back. */
  private async send(message: Message): Promise<void> {
    this.queue.push(message);
    if (this.turn) return this.draw();
    for (let next = this.queue.shift(); next; next = this.queue.shift()) {
      if (!(await this.takeTurn(next))) this.giveBack(this.queue.splice(0));
    }
    this.draw();
  }

  /** Reports whether the turn went well. A message that was not sent goes back to the head of the queue. */
  private async takeTurn(message: Message): Promise<boolean> {
    const turn = { stop: new vscode.CancellationTokenSource(), opened: false, ended: false };
    const { id: chat, root: bound, model } = this.conversation;
    this.turn = turn;
    this.draw();
    try {
      const root = bound ?? (await this.projects.currentRoot());
      this.conversation.root = root;
      const argument = { uri: root, ...message.place, chat, model, turn: message.turn, instruction: message.text };
      await this.server.run("cordon.chat", argument, turn.stop.token);
      await this.proposals.renew(root);
      return true;
    } catch (error) {
      if (!turn.ended && !isCancellation(error)) this.conversation.add({ kind: "error", text: messageOf(error) });
      if (!turn.opened) {
        this.conversation.root = bound;
        this.queue.unshift(message);
      }
      return false;
    } finally {
      this.turn = undefined;
      turn.stop.dispose();
    }
  }

  /** Puts messages that were not sent back into the box. */
  private giveBack(messages: Message[]): void {
    // The last goes first, since each is put before the draft.
    for (const { text, turn } of messages.toReversed()) {
      if (text) this.page.post({ type: "unsent", text, turn });
    }
    this.draw();
  }

  private async goBack(turn: number): Promise<void> {
    const { id: chat, root } = this.conversation;
    if (!root || this.turn) return;
    const rewound = await this.server.run("cordon.goBack", { uri: root, chat, turn });
    await this.switchTo(root, { ...rewound, model: this.conversation.model });
    this.giveBack([{ text: rewound.message.text }]);
    tellUnsaved("went back", root, rewound.unsaved);
    await this.proposals.renew(root);
  }

  private async complete(typed: string): Promise<void> {
    const mentions = this.root ? await this.server.request("cordon/mentions", { uri: this.root, typed }) : [];
    this.page.post({ type: "mentions", typed, mentions });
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
    this.conversation.add({ kind: "explanation", tool: labelOf(lines), text });
    await this.page.reveal(true);
  }

  private async pickFromHistory(): Promise<void> {
    const root = await this.projects.currentRoot();
    const saved = await pickChat(this.server, root);
    if (saved) await this.switchTo(root, saved);
  }

  private async pickModel(): Promise<void> {
    const name = await pickModel(this.server, this.root ?? (await this.projects.currentRoot()), this.model);
    if (name) this.conversation.model = name;
    this.draw();
  }

  /** A model that was picked may be unknown to a server that has been set up since. */
  private followSetUp(): void {
    const now = this.projects.current?.model;
    if (now && this.configured && now !== this.configured) this.conversation.model &&= now;
    this.configured = now || this.configured;
  }

  private async switchTo(root: string | undefined, saved: SavedChat): Promise<void> {
    if (this.turn) throw new Error("the agent is still at work in this chat; wait, or stop it");
    this.conversation.become(root, saved);
    this.draw();
    await this.page.reveal(false);
  }

  private draw(): void {
    const status = this.projects.statusOf(this.root);
    const shown = this.proposals.of(this.root);
    const tests = headline(shown?.review.report);
    const project = status && this.projects.all.length > 1 ? nameOf(status.root) : "";
    this.page.post({
      type: "state",
      state: {
        busy: !!this.turn,
        model: [project, this.model].filter(Boolean).join(" · "),
        modelProblem: status?.modelProblem && !status.model ? "No model is set up." : (status?.modelProblem ?? ""),
        place: this.place ? labelOf(this.place) : "",
        queue: this.queue.map(({ text }) => text),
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
