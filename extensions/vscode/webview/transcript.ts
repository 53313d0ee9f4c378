import type { RunEvent } from "../src/chat/messages";
import { printable } from "../src/words";
import { button, element, post } from "./dom";
import { entryFor, placeOf } from "./entries";
import { markdown } from "./markdown";

export class Transcript {
  readonly node = element("div", "transcript");
  /** The reply that is still coming in. */
  private reply: { node: HTMLElement; text: string; drawn: boolean } | undefined;

  /** The thinking that is still coming in. */
  private thought: HTMLElement | undefined;

  /** The latest plan of this turn, which the next one replaces. */
  private plan: HTMLElement | undefined;

  /** The model's question, which is drawn once it has been answered. Until then it has a card of its own. */
  private question: HTMLElement | undefined;

  private turns = 0;

  constructor(private readonly onEdit: (turn: number, text: string) => void) {
    this.node.role = "log";
  }

  reset(events: RunEvent[]): void {
    this.reply = this.thought = this.plan = this.question = undefined;
    this.turns = 0;
    this.node.replaceChildren();
    for (const event of events) this.add(event);
  }

  add(event: RunEvent): void {
    if (this.question) this.node.append(this.question);
    this.question = undefined;
    if (event.kind !== "thinking") this.thought = undefined;
    if (event.kind === "text") {
      this.reply ??= { node: this.node.appendChild(element("div", "reply")), text: "", drawn: true };
      this.reply.text += event.text;
      if (this.reply.drawn) requestAnimationFrame(() => this.drawReply());
      this.reply.drawn = false;
      return;
    }
    this.drawReply();
    this.reply = undefined;
    const entry = event.kind === "thinking" ? this.think(event.text) : entryFor(event);
    if (event.kind === "question") this.question = entry;
    else if (entry) this.node.append(entry);
    if (event.kind === "user") this.openTurn(event);
    if (event.kind === "plan") {
      this.plan?.remove();
      this.plan = entry;
    }
  }

  /** Sends the last message again, in place of its turn. */
  retry(): void {
    post({ type: "send", text: "", withPlace: false, turn: this.turns });
  }

  private openTurn(message: RunEvent): void {
    const turn = message.turn ?? this.turns + 1;
    this.turns = turn;
    const edit = button("Edit", "quiet", () => this.onEdit(turn, message.text));
    const back = button("Go back", "quiet", () => post({ type: "goBack", turn }));
    edit.title = "Change this message, and send it again on the code as it was then";
    back.title = "Put the chat and the code back as they were before this message";
    this.node.append(element("div", "turn", element("span", "changes", edit, back), ...placeOf(message)));
    this.plan = undefined;
  }

  /** Adds a piece of thinking, and returns its folded entry if that is new. */
  private think(text: string): HTMLElement | undefined {
    const isNew = !this.thought;
    this.thought ??= element("div", "plain");
    this.thought.append(printable(text));
    return isNew ? element("details", "step thinking", element("summary", "", "Thinking"), this.thought) : undefined;
  }

  private drawReply(): void {
    if (!this.reply || this.reply.drawn) return;
    this.reply.node.replaceChildren(markdown(this.reply.text));
    this.reply.drawn = true;
  }
}
