import type { ChatState } from "../src/chat/messages";
import { printable } from "../src/words";
import { button, element, host, keepInPage, onEnter, post } from "./dom";
import { Mentions } from "./mentions";

/** The box in which the user writes. */
export class Composer {
  private readonly input = element("textarea", "");
  readonly mentions = new Mentions(this.input);
  private readonly model = button("", "quiet model", () => post({ type: "action", action: "chatModel" }));
  private readonly chip = button("", "chip", () => this.attach(!this.attached));
  private readonly editing = element(
    "div",
    "row editing",
    element("span", "faint", "This replaces your earlier message, and all after it."),
    button("Cancel", "quiet", () => this.stopEditing()),
  );
  private readonly send = button("Send", "send", () => this.submit());
  private readonly queue = button("Queue", "secondary queue", () => this.submit());
  private readonly stop = button("Stop", "secondary stop", () => post({ type: "action", action: "stop" }));
  readonly node = element(
    "div",
    "composer",
    this.mentions.node,
    this.editing,
    this.chip,
    this.input,
    element("div", "row", element("div", "grow", this.model), this.send, this.queue, this.stop),
  );
  private attached = true;
  private place = "";
  /** The turn whose message is being edited, and what was in the box before. */
  private edited: { turn: number; draft: string } | undefined;

  constructor(private readonly onSend: () => void) {
    this.input.placeholder = this.input.ariaLabel = "Ask, or give a task (@ adds files)";
    this.model.title = "Switch the model";
    this.queue.title = "Send this when the agent has finished";
    this.chip.hidden = this.stop.hidden = this.queue.hidden = this.editing.hidden = true;
    this.input.addEventListener("input", () => this.write(this.input.value));
    this.input.addEventListener("keydown", (event) => event.key === "Escape" && this.stopEditing());
    onEnter(this.input, () => this.submit());
    this.write(host.getState()?.draft ?? "");
  }

  show({ busy, model, place }: ChatState): void {
    if (place !== this.place) this.attach(true);
    this.place = place;
    this.chip.textContent = printable(place);
    this.chip.hidden = !place || !!this.edited;
    this.model.textContent = printable(model);
    this.send.hidden = busy;
    this.stop.hidden = this.queue.hidden = !busy;
  }

  focus(): void {
    this.input.focus();
  }

  /** Puts back a message that was not sent, before anything typed since. */
  restore(text: string, turn?: number): void {
    if (turn) this.edit(turn, text);
    else this.write([text, this.input.value].filter(Boolean).join("\n"));
  }

  edit(turn: number, text: string): void {
    this.edited = { turn, draft: this.edited?.draft ?? this.input.value };
    this.editing.hidden = false;
    this.chip.hidden = true;
    this.write(text);
    this.focus();
  }

  stopEditing(): void {
    const draft = this.edited?.draft ?? this.input.value;
    this.edited = undefined;
    this.editing.hidden = true;
    this.chip.hidden = !this.place;
    this.write(draft);
  }

  private attach(attached: boolean): void {
    this.attached = attached;
    this.chip.ariaPressed = String(attached);
    this.chip.title = attached
      ? "The model is told of this. Click to leave it out."
      : "Click to tell the model of this.";
  }

  private write(text: string): void {
    if (this.input.value !== text) this.input.value = text;
    this.send.disabled = this.queue.disabled = !text.trim();
    keepInPage({ draft: this.edited?.draft ?? text });
  }

  private submit(): void {
    const text = this.input.value.trim();
    if (!text) return;
    post({ type: "send", text, withPlace: this.attached && !this.chip.hidden, turn: this.edited?.turn });
    this.write("");
    this.stopEditing();
    this.onSend();
  }
}
