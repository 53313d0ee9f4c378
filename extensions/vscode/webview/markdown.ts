// A model's Markdown becomes elements of a few kinds, with no attribute that the model chose. No HTML is ever parsed.

import MarkdownIt from "markdown-it";
import { coloured } from "./colour";
import { button, element, post } from "./dom";

const parser = new MarkdownIt({ html: false });
// Every address is shown as text, so none needs to be judged or rewritten.
parser.validateLink = () => true;
parser.normalizeLink = (address) => address;

type Token = ReturnType<typeof parser.parse>[number];

const containers = [
  ...(["p", "blockquote", "ul", "ol", "li", "em", "strong", "s"] as const),
  ...(["h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"] as const),
];

function address(token: Token, attribute: string): HTMLElement {
  return element("span", "address", ` (${token.attrGet(attribute) ?? ""})`);
}

function codeBlock({ content: text, info }: Token): HTMLElement {
  const insert = button("Insert", "quiet", () => post({ type: "insert", text }));
  insert.title = "Propose this code below the cursor, or in place of the selected lines";
  const copy = button("Copy", "quiet copy", () => post({ type: "copy", text }));
  const code = coloured(text.replace(/\n$/, ""), info.match(/[\w+#]+/)?.[0] ?? "");
  return element("div", "code", element("pre", "", ...code), element("div", "tools", insert, copy));
}

function leaf(token: Token): Node {
  switch (token.type) {
    case "inline":
      return build(token.children ?? []);
    case "code_inline":
      return element("code", "", token.content);
    case "fence":
    case "code_block":
      return codeBlock(token);
    case "image":
      return element("span", "", `Image: ${token.content}`, address(token, "src"));
    case "hardbreak":
    case "softbreak":
      return element("br", "");
    case "hr":
      return element("hr", "");
    default:
      return element("span", "", token.content);
  }
}

function build(tokens: Token[]): Node {
  const root = document.createDocumentFragment();
  const open: { node: Node; token: Token }[] = [];
  for (const token of tokens.filter(({ hidden }) => !hidden)) {
    const parent = open.at(-1)?.node ?? root;
    if (token.nesting === 0) {
      parent.appendChild(leaf(token));
    } else if (token.nesting === 1) {
      const node = element(containers.find((tag) => tag === token.tag) ?? "span", "");
      if (node instanceof HTMLOListElement) node.start = Number(token.attrGet("start") ?? 1);
      open.push({ node: parent.appendChild(node), token });
    } else {
      const opener = open.pop()?.token;
      if (opener?.type === "link_open" && opener.markup !== "autolink") parent.appendChild(address(opener, "href"));
    }
  }
  return root;
}

export function markdown(text: string): Node {
  return build(parser.parse(text, {}));
}
