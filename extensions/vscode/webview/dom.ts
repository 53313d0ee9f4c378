import type { FromPage } from "../src/chat/messages";
import { printable } from "../src/words";

/** What the page keeps over a reload. `top` is where the user has scrolled to in `chat`, unless that is the end. */
interface PageState {
  draft?: string;
  chat?: string;
  top?: number;
}

export const host = acquireVsCodeApi<PageState>();

export function keepInPage(change: PageState): void {
  host.setState({ ...host.getState(), ...change });
}

export function post(message: FromPage): void {
  host.postMessage(message);
}

/** Makes an element. A string among its children is always text, never markup. */
export function element<T extends keyof HTMLElementTagNameMap>(
  tag: T,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[T] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return made;
}

export function button(label: string, className: string, click: () => void): HTMLButtonElement {
  const made = element("button", className, label);
  made.addEventListener("click", click);
  return made;
}

/** Calls `submit` on Enter, but not on Shift+Enter or while an input method composes. */
export function onEnter(input: HTMLElement, submit: () => void): void {
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  });
}
