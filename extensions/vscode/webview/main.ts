// The chat's page. It keeps the draft and its scroll position. The extension sends all else when the page says "ready".

import type { Action, ChatState, ToPage } from "../src/chat/messages";
import { Composer } from "./composer";
import { button, element, host, keepInPage, post } from "./dom";
import { questionCard } from "./question";
import { Transcript } from "./transcript";

const transcript = new Transcript((turn, text) => composer.edit(turn, text));
const welcome = element(
  "div",
  "welcome",
  element("h2", "", "Work with the agent"),
  element("p", "", "It reads the project without what you have concealed, and cannot change what you have locked."),
  element("p", "", "Nothing is written until you apply it."),
);
const questions = element("div", "questions");
const working = element("div", "working", "Working…");
const retry = button("Retry", "quiet retry", () => transcript.retry());
retry.title = "Take back the last turn, and send its message again";
const queue = element("div", "");
const content = element("div", "content", transcript.node, welcome, questions, working, retry, queue);
const scroller = element("main", "", content);
const bar = element("div", "bar");
const composer: Composer = new Composer(() => scrollToEnd());
const cards = new Map<number, HTMLElement>();
let following = true;
let barShows = "";
let shownChat = "";

function scrollToEnd(): void {
  following = true;
  scroller.scrollTop = scroller.scrollHeight;
}

/** Goes to where the user was in a chat before a reload, or else to its end. */
function scrollIn(chat: string): void {
  const kept = host.getState();
  shownChat = chat;
  following = kept?.chat !== chat || kept.top === undefined;
  scroller.scrollTop = following ? scroller.scrollHeight : (kept?.top ?? 0);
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

function queued(text: string, index: number): HTMLElement[] {
  const back = button("Take back", "quiet", () => post({ type: "unqueue", index }));
  return [element("div", "user queued", text), element("div", "turn", back, "Queued")];
}

function show(state: ChatState): void {
  composer.show(state);
  document.body.classList.toggle("busy", state.busy || state.questions.length > 0);
  queue.replaceChildren(...state.queue.flatMap(queued));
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
      composer.stopEditing();
      transcript.reset(data.events);
      return scrollIn(data.chat);
    case "mentions":
      return composer.mentions.show(data.typed, data.mentions);
    case "event":
      transcript.add(data.event);
      return data.event.kind === "explanation" ? scrollToEnd() : undefined;
    case "state":
      return show(data.state);
    case "unsent":
      return composer.restore(data.text, data.turn);
    case "focus":
      return composer.focus();
  }
});

let lastTop = 0;
scroller.addEventListener("scroll", () => {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8;
  following = atEnd || (following && scroller.scrollTop >= lastTop);
  lastTop = scroller.scrollTop;
  keepInPage({ chat: shownChat, top: following ? undefined : lastTop });
});
const resized = new ResizeObserver(() => following && scrollToEnd());
resized.observe(content);
resized.observe(scroller);
window.addEventListener("focus", () => document.activeElement === document.body && composer.focus());

working.hidden = true;
document.body.append(scroller, element("footer", "", bar, composer.node));
if (document.hasFocus()) composer.focus();
post({ type: "ready" });
