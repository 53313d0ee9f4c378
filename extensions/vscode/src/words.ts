// Wording, and making text from a model or a project safe to draw. The chat's page uses this too.

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function lineSpan({ start, end }: { start: number; end: number }): string {
  return start >= end ? `line ${start}` : `lines ${start}–${end}`;
}

/** Spells out the characters that could disguise the text around them. */
export function printable(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(
      /(?![\t\n])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/** Returns one line for a label or a message, where VS Code would make `[a](b)` a link and `$(a)` an icon. */
export function brief(text: string, limit = 80): string {
  const characters = [...printable(text.trim().replace(/\s+/g, " "))];
  const line = characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : characters.join("");
  return line.replaceAll("](", "] (").replaceAll("$(", "$\u200b(");
}

/** Returns Markdown that shows the lines as they are. */
export function fenced(lines: string[], language: string): string {
  const text = printable(lines.join("\n"));
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}\n`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns the time alone for today, and else the date too. */
export function when(time: string): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" });
}
