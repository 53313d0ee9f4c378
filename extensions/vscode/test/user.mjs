// What a user does and sees in the workbench.

import { setTimeout as sleep } from "node:timers/promises";
import { patience } from "./workbench.mjs";

// Runs check until it stops throwing.
export async function eventually(check) {
  for (const deadline = Date.now() + patience; ; await sleep(200)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export class User {
  constructor(page) {
    this.page = page;
    this.status = page.locator('[id="cordon.cordon.status"]');
    this.editor = page.locator(".editor-group-container.active .monaco-editor:visible").last();
    this.chat = page
      .frameLocator("iframe.webview.ready[src*='extensionId=cordon.cordon']")
      .frameLocator("#active-frame");
    this.box = page.locator(".quick-input-widget");
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  chord(key) {
    return this.press("Control+Alt+k", key);
  }

  pick(text) {
    return this.box.locator(".monaco-list-row", { hasText: text }).first().click();
  }

  // Answers the input box that shows `text`.
  async enter(text, answer) {
    await this.box.filter({ hasText: text }).waitFor();
    await this.box.locator("input[type=text], input[type=password]").fill(answer);
    await this.press("Enter");
  }

  // Answers the notification that shows `text`.
  async answer(text, button) {
    const toast = this.page.locator(".notification-toast", { hasText: text });
    await toast.locator(".monaco-button", { hasText: button }).click();
    await toast.waitFor({ state: "hidden" });
  }

  async quickOpen(text) {
    // Keys that go to a webview reach the workbench late.
    await this.page.locator(".command-center-center").click();
    await this.box.locator("input[type=text]").fill(text);
  }

  async run(command) {
    await this.quickOpen(`>${command}`);
    await this.pick(command);
  }

  // The list of files shifts as results come in, so a click can miss.
  open(name) {
    const focused = this.page.locator(`.editor-group-container.active .monaco-editor.focused[data-uri$="/${name}"]`);
    return eventually(async () => {
      await this.quickOpen(name);
      const label = this.box.locator(".label-name", { hasText: new RegExp(`^${name}$`) });
      try {
        await label.first().click({ timeout: 5000 });
        await focused.waitFor({ timeout: 5000 });
      } catch (error) {
        // An open list hides the button that the next try starts with.
        if (await this.box.isVisible()) await this.press("Escape");
        throw error;
      }
    });
  }

  line(text, editor = this.editor) {
    return editor.locator(".view-line", { hasText: text }).first();
  }

  // Puts the cursor at the end of the line that has `text`, or selects that line and `more` after it.
  async goTo(text, more) {
    await this.line(text).click({ position: { x: 70, y: 5 } }); // clear of the light bulb
    if (more === undefined) return this.press("End");
    return this.press(...Array(more + 1).fill("Control+l"));
  }

  // Hovers on the start of a line until the hover has `text`, and returns all that it says.
  async hover(line, text) {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await this.line(line).locator("span span").filter({ hasText: /\w/ }).first().hover();
      await hover.waitFor({ timeout: 5000 });
    });
    const said = await hover.innerText();
    await this.press("Escape");
    await this.page.mouse.move(0, 0);
    return said.replaceAll("\u00a0", " ");
  }

  // A menu ignores clicks for a moment after it opens, so the last item is taken by key.
  async menu(...labels) {
    const item = (text) => this.page.locator(".monaco-menu .action-item", { hasText: text }).last();
    for (const label of labels) await item(label).hover();
    await item(labels.at(-1)).locator(".action-menu-item").press("Enter");
  }

  async codeAction(title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await eventually(async () => {
      await this.press("Escape", "Control+.");
      await row.waitFor({ timeout: 5000 });
    });
    const { x, y } = await row.boundingBox();
    await this.page.mouse.move(x + 30, y + 8, { steps: 3 });
    await row.click();
  }

  /** Clicks a lens until `outcome` has the given state. VS Code loses a click that comes while it redraws its lenses. */
  clickLens(text, outcome, state) {
    return eventually(async () => {
      await this.lens(text)
        .first()
        .click({ timeout: 15_000 })
        .catch(() => {});
      await outcome.first().waitFor({ state, timeout: 15_000 });
    });
  }

  lens(text) {
    return this.page.locator(".codelens-decoration a:visible", { hasText: text });
  }

  row(text) {
    return this.page.locator(".sidebar .monaco-list-row:visible", { hasText: text });
  }

  // Returns the picture of each icon in the gutter.
  gutter() {
    return this.editor
      .locator(".glyph-margin-widgets .cgmr")
      .evaluateAll((icons) =>
        icons.map((icon) => getComputedStyle(icon).backgroundImage).filter((url) => url !== "none"),
      );
  }

  async say(message) {
    await this.chat.locator(".send").waitFor();
    await this.chat.locator("textarea").fill(message);
    await this.chat.locator(".send").click();
  }
}
