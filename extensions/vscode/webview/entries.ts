// How each kind of event looks in the transcript.

import type { RunEvent } from "../src/chat/messages";
import { lineSpan } from "../src/words";
import { button, element, post } from "./dom";
import { markdown } from "./markdown";

const verbs: Record<string, string> = {
  list_files: "List",
  read_file: "Read",
  search: "Search",
  edit_file: "Edit",
  write_file: "Write",
  delete_file: "Delete",
  rename_file: "Rename",
  run_command: "Run",
  run_tests: "Run the tests",
  go_to_definition: "Find the definition of",
  find_references: "Find uses of",
  fetch_url: "Fetch",
  install_packages: "Install",
};

/** These tools have events of their own, so their steps are not shown. */
const selfEvident = ["ask_user", "update_plan"];

const titles: Record<string, string> = {
  failed: "Failed",
  question: "The model asked",
  error: "Error",
};

function card(kind: string, title: string, body: Node): HTMLElement {
  return element("div", `card ${kind}`, element("div", "title", title), body);
}

/** Shows the first line, and the rest on a click. */
function folded(kind: string, text: string): HTMLElement {
  const [first = "", ...rest] = text.trim().split("\n");
  if (rest.length === 0) return element("div", `step ${kind}`, first);
  return element("details", `step ${kind}`, element("summary", "", first), element("pre", "", rest.join("\n")));
}

/** Returns a label that opens the event's file, if it has one. */
function link(label: string, { path, start = 0 }: RunEvent): HTMLElement {
  if (!path) return element("span", "", label);
  return button(label, "link", () => post({ type: "open", path, line: start }));
}

/** Names the lines or the open file that went with a message. */
export function placeOf(event: RunEvent): HTMLElement[] {
  const { path, start = 0, end } = event;
  const name = path?.split("/").at(-1);
  return name ? [link(end ? `${name}, ${lineSpan({ start, end })}` : name, event)] : [];
}

function checklist(plan: string): HTMLElement {
  const items = plan.split("\n").map((line) => {
    const [, mark = " ", step = line] = line.match(/^\s*(?:[-*]\s+)?\[([ xX>])\]\s*(.*)/) ?? [];
    const [look, sign, state] =
      mark === " " ? ["todo", "○", "false"] : mark === ">" ? ["doing", "◐", "mixed"] : ["finished", "✓", "true"];
    const item = element("div", `item ${look}`, element("span", "sign", sign), element("span", "", step));
    return Object.assign(item, { role: "checkbox", ariaChecked: state, ariaReadOnly: "true" });
  });
  return element("div", "", ...items);
}

export function entryFor(event: RunEvent): HTMLElement | undefined {
  const { kind, text, tool = "", path = "" } = event;
  switch (kind) {
    case "user":
    case "answer":
      return element("div", "user", text);
    case "step":
    case "mention": {
      if (selfEvident.includes(tool)) return undefined;
      const verb = kind === "mention" ? "Attached" : (verbs[tool] ?? tool);
      return element("div", "step call", element("span", "verb", verb), " ", link(text, event));
    }
    case "applied":
    case "declined":
    case "undone":
      return element("div", `step ${kind}`, text.slice(0, text.length - path.length), link(path, event));
    case "refused":
      return card(kind, "Refused by the guard", element("div", "plain", text.replace(/^Refused: /, "")));
    case "plan":
      return card(kind, "Plan", checklist(text));
    case "ran":
    case "test":
    case "review":
    case "notice":
      return folded(kind, text);
    case "explanation":
      return card(kind, `Explanation of ${tool}`, element("div", "reply", markdown(text)));
    case "done":
      return text ? element("div", "step notice", "Stopped. Any edits so far are in the proposal.") : undefined;
    default:
      return titles[kind] ? card(kind, titles[kind], element("div", "plain", text)) : undefined;
  }
}
