import { element, post } from "./dom";

/** The list that completes an @ mention in a text box. */
export class Mentions {
  readonly node = element("div", "mentions");
  private mentions: string[] = [];
  private current = 0;
  private timer = 0;

  /** Make this before anything else listens to the box's keys, since it takes Enter while it is open. */
  constructor(private readonly input: HTMLTextAreaElement) {
    this.node.role = "listbox";
    input.addEventListener("input", () => this.ask());
    input.addEventListener("blur", () => this.draw([]));
    input.addEventListener("keydown", (event) => {
      if (this.mentions.length === 0 || event.isComposing || !this.onKey(event.key)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    });
  }

  show(typed: string, mentions: string[]): void {
    // A mention that is typed out needs no list, and Enter must send it.
    if (typed === this.typed()) this.draw(mentions.includes(`@${typed}`) && !typed.endsWith("/") ? [] : mentions);
  }

  /** Returns what stands between an @ and the cursor. */
  private typed(): string | undefined {
    return this.input.value.slice(0, this.input.selectionStart).match(/(?:^|[\s(])@("[^"\n]*|\S*)$/)?.[1];
  }

  private ask(): void {
    clearTimeout(this.timer);
    const typed = this.typed();
    if (typed === undefined) this.draw([]);
    else this.timer = setTimeout(() => post({ type: "complete", typed }), 80);
  }

  /** Reports whether the key was the list's. */
  private onKey(key: string): boolean {
    const step = { ArrowDown: 1, ArrowUp: this.mentions.length - 1 }[key];
    if (step !== undefined) this.draw(this.mentions, (this.current + step) % this.mentions.length);
    else if (key === "Enter" || key === "Tab") this.take(this.mentions[this.current] ?? "");
    else if (key === "Escape") this.draw([]);
    else return false;
    return true;
  }

  private take(mention: string): void {
    const [typed, end] = [this.typed(), this.input.selectionStart];
    if (typed !== undefined) this.input.setRangeText(`${mention} `, end - typed.length - 1, end, "end");
    this.input.dispatchEvent(new Event("input"));
  }

  private draw(mentions: string[], current = 0): void {
    [this.mentions, this.current] = [mentions, current];
    const rows = mentions.map((mention, index) => {
      const [, place = "", name = ""] = mention.match(/^@"?(.*[/#](?=[^"]))?(.*?)"?$/s) ?? [];
      const row = element("div", "option", element("span", "", name), element("span", "faint", place.slice(0, -1)));
      row.role = "option";
      row.ariaSelected = String(index === current);
      row.addEventListener("mousedown", (event) => {
        event.preventDefault();
        this.take(mention);
      });
      return row;
    });
    this.node.replaceChildren(...rows);
    rows[current]?.scrollIntoView({ block: "nearest" });
  }
}
