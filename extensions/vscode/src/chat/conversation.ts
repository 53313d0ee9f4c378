import type * as vscode from "vscode";
import type { Server } from "../server";
import { isDecision, type RunEvent } from "./messages";
import type { Page } from "./page";

/** A chat as the server keeps it. */
export interface SavedChat {
  id: string;
  model?: string;
  events?: RunEvent[];
}

const lastChat = "lastChat";

function messagesIn(events: RunEvent[]): RunEvent[] {
  return events.filter(({ kind }) => kind === "user");
}

/** The conversation on show. The window remembers which one that is. */
export class Conversation {
  id: string = crypto.randomUUID();
  /** A conversation belongs to the project that the user was in at its first message. */
  root: string | undefined;
  /** The model that the user has picked for it. */
  model: string | undefined;
  private events: RunEvent[] = [];

  constructor(
    private readonly server: Server,
    private readonly page: Page,
    private readonly memory: vscode.Memento,
  ) {}

  /** Goes back to the conversation that the window had before a reload, unless another has begun. */
  async restore(): Promise<void> {
    const last = this.memory.get<{ id: string; root: string }>(lastChat);
    if (!last || this.root) return;
    const saved = await this.server.request("cordon/chat", { uri: last.root, chat: last.id });
    if (!this.root) this.become(last.root, saved);
  }

  become(root: string | undefined, { id, model, events = [] }: SavedChat): void {
    Object.assign(this, { root, id, model, events });
    this.remember();
    this.draw();
  }

  draw(): void {
    this.page.post({ type: "transcript", chat: this.id, events: this.events });
  }

  add(event: RunEvent): void {
    if (event.turn) {
      this.remember();
      // A message takes the place of the one with its number, and of all after that.
      const replaced = messagesIn(this.events).find(({ turn }, index) => (turn ?? index + 1) >= (event.turn ?? 0));
      if (replaced) {
        this.events.length = this.events.indexOf(replaced);
        this.draw();
      }
    }
    this.events.push(event);
    this.page.post({ type: "event", event });
  }

  /** Adds what the user has applied, declined and undone since, here or in any other program. */
  async catchUp(isIdle: () => boolean): Promise<void> {
    const { id, root } = this;
    if (!root || messagesIn(this.events).length === 0) return;
    const { events = [] } = await this.server.request("cordon/chat", { uri: root, chat: id });
    if (id !== this.id || !isIdle()) return;
    if (messagesIn(events).length !== messagesIn(this.events).length) {
      return this.become(root, { id, model: this.model, events }); // Another editor has taken turns.
    }
    for (const event of events.filter(isDecision).slice(this.events.filter(isDecision).length)) this.add(event);
  }

  private remember(): void {
    void this.memory.update(lastChat, this.root && { id: this.id, root: this.root });
  }
}
