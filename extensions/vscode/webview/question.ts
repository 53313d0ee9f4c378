import type { ChatState } from "../src/chat/messages";
import { button, element, onEnter, post } from "./dom";

const askers = { filter: "Before this is sent", approve: "Cordon asks", ask: "The model asks" };

export function questionCard(question: ChatState["questions"][number]): HTMLElement {
  const answer = (text: string | null): void => post({ type: "answer", id: question.id, answer: text });
  const findings = question.findings.map(({ kind, text, path }) =>
    element("div", "finding", element("div", "verb", path ? `${kind}, from ${path}` : kind), element("pre", "", text)),
  );
  // Only masking is put forward: no other answer is safe by default.
  const choices = question.choices.map((choice) =>
    button(choice, question.kind === "filter" && choice === "Mask" ? "" : "secondary", () => answer(choice)),
  );
  if (question.kind === "ask") choices.push(button("Skip", "quiet", () => answer(null)));
  const card = element(
    "div",
    "card asking",
    element("div", "title", askers[question.kind]),
    element("div", "plain", question.text),
    ...findings,
    element("div", "choices", ...choices),
  );
  card.role = "alert";
  if (question.freeText) {
    const input = card.appendChild(element("input", ""));
    input.placeholder = input.ariaLabel = "Type an answer";
    onEnter(input, () => input.value.trim() && answer(input.value));
  }
  return card;
}
