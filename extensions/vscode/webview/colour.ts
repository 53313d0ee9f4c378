// Colours code. The highlighter gives a tree of text and class names, so no HTML is parsed.

import { common, createLowlight } from "lowlight";
import { element } from "./dom";

const highlighter = createLowlight(common);
highlighter.registerAlias({ typescript: ["tsx"], javascript: ["jsx"], xml: ["vue", "svelte"] });

/** Longer code stays plain, since it is coloured again for each piece that streams in. */
const maxCharacters = 20_000;

type Piece = ReturnType<typeof highlighter.highlight>["children"][number];

function build(piece: Piece): Node | string {
  if (piece.type !== "element") return piece.type === "text" ? piece.value : "";
  // Only the highlighter's own classes, so that no piece can look like another part of the page.
  const classes = [piece.properties.className].flat().filter((name) => String(name).startsWith("hljs-"));
  return element("span", classes.join(" "), ...piece.children.map(build));
}

export function coloured(code: string, language: string): (Node | string)[] {
  if (code.length > maxCharacters || !highlighter.registered(language)) return [code];
  return highlighter.highlight(language, code).children.map(build);
}
