// The chat's page. It keeps only the draft; the extension sends all else again when the page says "ready".

import type { Action, ChatState, ToPage } from "../src/chat/messages";
import { Composer } from "./composer";
import { button, element, post } from "./dom";
import { questionCard } from "./question";
import { Transcript } from "./transcript";

const transcript = new Transcript();
const welcome = element(
  "div",
  "welcome",
  element("h2", "", "Work with the agent"),
  element("p", "", "It reads the project without what you have concealed, and cannot change what you have locked."),
  element("p", "", "Nothing is written until you apply it."),
);
const questions = element("div", "questions");
const working = element("div", "working", "Working…");
const content = element("div", "content", transcript.node, welcome, questions, working);
const scroller = element("main", "", content);
const bar = element("div", "bar");
const composer = new Composer(() => scrollToEnd());
const cards = new Map<number, HTMLElement>();
let following = true;
let barShows = "";

function scrollToEnd(): void {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
}

function barFor({ modelProblem, proposal, canUndo, busy }: ChatState): HTMLElement[] {
  const act = (label: string, look: string, action: Action): HTMLElement =>
    button(label, look, () => post({ type: "action", action }));
  if (busy) return [];
  if (proposal) {
    const tests = element("div", proposal.clean ? "tests clean" : "tests", proposal.tests);
    return [element("div", "summary", element("div", "", proposal.summary), tests), act("Review", "", "review")];
  }
  if (modelProblem) return [element("div", "summary", modelProblem), act("Set up", "", "setUp")];
  return canUndo ? [act("Undo a run…", "quiet", "undo")] : [];
}

function show(state: ChatState): void {
  composer.show(state);
  working.hidden = !state.busy || state.questions.length > 0;
  // Whatever is unchanged stays, with its focus and its half-typed answer.
  const shows = JSON.stringify([state.modelProblem, state.proposal, state.canUndo, state.busy]);
  if (shows !== barShows) bar.replaceChildren(...barFor(state));
  barShows = shows;
  for (const [id, card] of cards) {
    if (state.questions.some((question) => question.id === id)) continue;
    card.remove();
    cards.delete(id);
  }
  for (const question of state.questions.filter(({ id }) => !cards.has(id))) {
    cards.set(question.id, questions.appendChild(questionCard(question)));
    scrollToEnd();
  }
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  switch (data.type) {
    case "transcript":
      transcript.reset(data.events);
      return scrollToEnd();
    case "event":
      transcript.add(data.event);
      return data.event.kind === "explanation" ? scrollToEnd() : undefined;
    case "state":
      return show(data.state);
    case "unsent":
      return composer.restore(data.text);
    case "focus":
      return composer.focus();
  }
});

let lastTop = 0;
scroller.addEventListener("scroll", () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8;
  following = atEnd || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
});
const resized = new ResizeObserver(() => following && scrollToEnd());
resized.observe(content);
resized.observe(scroller);
window.addEventListener("focus", () => document.activeElement === document.body && composer.focus());

working.hidden = true;
document.body.append(scroller, element("footer", "", bar, composer.node));
if (document.hasFocus()) composer.focus();
post({ type: "ready" });
