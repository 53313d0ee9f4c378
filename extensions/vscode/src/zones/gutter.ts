// The API has no hover for a gutter icon (microsoft/vscode#28080). An icon's size goes into a style rule as it is
// written, so the hover rides on that. If VS Code ever stops that, the lines themselves still have their hover.

/** Returns a CSS string. All but plain characters are escaped, so that the text stays text. */
function quoted(text: string): string {
  return `"${text.replace(/[^\w ,.]/gu, (character) => `\\${character.codePointAt(0)?.toString(16)} `)}"`;
}

/** Returns declarations that show `text` beside the icon while the pointer is on it. */
export function gutterHover(text: string): string {
  return `
    .margin:has(&:hover) { contain: none !important; z-index: 40; }
    &:hover::after {
      content: ${quoted(text)};
      position: absolute;
      left: 100%;
      top: 0;
      z-index: 40;
      width: max-content;
      max-width: 40em;
      padding: 2px 8px;
      pointer-events: none;
      text-align: left;
      white-space: normal;
      font: 13px / 19px system-ui, sans-serif;
      color: var(--vscode-editorHoverWidget-foreground);
      background: var(--vscode-editorHoverWidget-background);
      border: 1px solid var(--vscode-editorHoverWidget-border);
      border-radius: 3px;
    }
    --end: 0`.replace(/\s*\n\s*/g, " ");
}
