import type { ChatState } from "../src/chat/messages";
import { printable } from "../src/words";
import { button, element, host, onEnter, post } from "./dom";

/** The box in which the user writes. */
export class Composer {
  private readonly input = element("textarea", "");
  private readonly model = element("span", "model");
  private readonly chip = button("", "chip", () => this.attach(!this.attached));
  private readonly send = button("Send", "send", () => this.submit());
  private readonly stop = button("Stop", "secondary stop", () => post({ type: "action", action: "stop" }));
  readonly node = element(
    "div",
    "composer",
    this.chip,
    this.input,
    element("div", "row", this.model, this.send, this.stop),
  );
  private attached = true;
  private selection = "";
  private busy = false;

  constructor(private readonly onSend: () => void) {
    this.input.placeholder = this.input.ariaLabel = "Ask, or give a task";
    this.chip.hidden = this.stop.hidden = true;
    this.input.addEventListener("input", () => this.write(this.input.value));
    onEnter(this.input, () => this.submit());
    this.write(host.getState()?.draft ?? "");
  }

  show({ busy, model, selection }: ChatState): void {
    if (selection !== this.selection) this.attach(true);
    this.selection = selection;
    this.chip.textContent = printable(selection);
    this.chip.hidden = !selection;
    this.model.textContent = printable(model);
    this.send.hidden = this.busy = busy;
    this.stop.hidden = !busy;
  }

  focus(): void {
    this.input.focus();
  }

  /** Puts back a message that was not sent, before anything typed since. */
  restore(text: string): void {
    this.write([text, this.input.value].filter(Boolean).join("\n"));
  }

  private attach(attached: boolean): void {
    this.attached = attached;
    this.chip.ariaPressed = String(attached);
    this.chip.title = attached
      ? "These lines go with the message. Click to leave them out."
      : "Click to add these lines.";
  }

  private write(draft: string): void {
    if (this.input.value !== draft) this.input.value = draft;
    this.send.disabled = !draft.trim();
    host.setState({ draft });
  }

  private submit(): void {
    const text = this.input.value.trim();
    if (!text || this.busy) return;
    post({ type: "send", text, withSelection: this.attached && !!this.selection });
    this.write("");
    this.onSend();
  }
}
