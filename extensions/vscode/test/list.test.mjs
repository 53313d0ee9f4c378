// The list of zones has all that is concealed, and a line shows the level that binds it.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { shop } from "./shop.mjs";
import { eventually, User } from "./user.mjs";
import { missingPrograms, Workbench, writeFiles } from "./workbench.mjs";

const password = ["hT7", "x9Qw2LmZ4vB8"].join("");
const fee = `def fee(order):
    base = order.weight * 17.25 + surcharge_for(order.region)
    return round(base * loyalty_factor(order.customer), 2)
`;

describe("the list of zones", { skip: missingPrograms() }, () => {
  let bench, user, project;
  const cordon = (...args) => bench.cordon(project, ...args);
  const modelReads = (file, text) => eventually(() => assert.ok(cordon("view", file).includes(text)));

  // Set CORDON_TEST_SCREENSHOTS to a folder to get these pictures.
  async function picture(name) {
    const folder = process.env.CORDON_TEST_SCREENSHOTS;
    if (folder) await bench.page.screenshot({ path: join(folder, `${name.replace(/\W+/g, "-")}.png`) });
  }

  // VS Code loses a click that comes while it redraws the list, so these click until there is an outcome.
  const timeout = 5000;
  const unfold = (text) =>
    eventually(async () => {
      if ((await user.row(text).getAttribute("aria-expanded")) === "false") await user.row(text).click({ timeout });
      assert.equal(await user.row(text).getAttribute("aria-expanded"), "true");
    });
  const act = (text, title, outcome = () => user.row(text).waitFor({ state: "hidden", timeout })) =>
    eventually(async () => {
      if (await user.row(text).isVisible()) {
        await user.row(text).hover({ timeout });
        await user.row(text).getByLabel(title).click({ timeout });
      }
      await outcome();
    });

  before(async () => {
    bench = new Workbench();
    project = bench.project("shop", {
      "pricing.py": shop["pricing.py"],
      "docs/fees.md": fee,
      "fee.py": fee,
      "old.py": fee,
      "db.py": `password = "${password}"\n`,
      ".env": "MODE=test\n",
      ".gitignore": "out/\n",
      "out/report.txt": "all is well\n",
    });
    // Set CORDON_TEST_THEME to the name of a theme to get the pictures in that.
    await bench.start(process.env.CORDON_TEST_THEME && { "workbench.colorTheme": process.env.CORDON_TEST_THEME });
    cordon("lock", "pricing.py:4-7");
    cordon("lock", "pricing.py:5-6", "--level", "explain");
    cordon("lock", "pricing.py:14-15", "--level", "confirm");
    cordon("lock", "pricing.py", "--level", "readonly");
    await bench.open(project);
    user = new User(bench.page);
    await bench.page.locator(".getting-started-step").first().waitFor();
    await user.open("pricing.py");
  });

  afterEach((t) => picture(t.name));
  after(() => bench?.stop());

  it("draws the level that binds, and says what it means on the gutter icon", async () => {
    await eventually(async () => assert.equal(new Set(await user.gutter()).size, 2));
    assert.match(await user.hover("def shipping", "Also confirm"), /^Cordon: readonly, the whole file/);
    const icon = user.editor.locator(".glyph-margin-widgets .cgmr[class*=TextEditorDecorationType]").last();
    await icon.hover();
    const said = await icon.evaluate((element) => getComputedStyle(element, "::after").content);
    assert.match(said, /^"(readonly|hidden): The model/);
  });

  it("says that a closed folder has copies, and releases them in one step", async () => {
    await user.row("docs").click({ button: "right" });
    await user.menu("Cordon", /Lock File or Folder/);
    await user.pick("closed");
    await bench.page.locator(".notification-toast", { hasText: "docs has 2 copies in 2 files" }).waitFor();
    await user.run("Cordon: List All Zones");
    await user.row(/shipping.*readonly \(overrides confirm\)/).waitFor();
    await unfold("Copies of docs");
    await user.row(/fee.*old\.py · lines 1–3/).waitFor();
    await picture("the copies");
    const question = bench.page.locator(".notification-toast", { hasText: "Let the model read" });
    await act("Copies of docs", "Release These Copies", () => question.waitFor({ timeout }));
    await user.answer("Let the model read", "Release");
    await modelReads("old.py", "17.25");
    await user.row("Copies of docs").waitFor({ state: "hidden" });
  });

  it("lists secrets and the files that are closed by default, each with its action", async () => {
    await unfold("Masked secrets");
    await unfold("Closed by default");
    await user.row(/db\.py:1.*password = "masked_/).waitFor();
    await user.row(".env").waitFor();
    await picture("secrets and closed files");
    await act(/db\.py:1.*masked_/, "Not a Secret");
    await modelReads("db.py", password);
    await act(/^out$/, "Open to the Model");
    await modelReads("out/report.txt", "all is well");
  });

  it("marks a key in a folder with no git, and does not offer its release first", async () => {
    const folder = join(bench.home, "plain");
    writeFiles(folder, { "db.py": `password = "${password}"\n` });
    await bench.open(folder);
    await user.open("db.py");
    await user.editor.locator(".squiggly-info").waitFor();
    const rows = bench.page.locator(".action-widget .monaco-list-row.action");
    await eventually(async () => {
      await user.press("Escape", "Control+.");
      await rows.filter({ hasText: "Not a secret" }).waitFor({ timeout });
    });
    assert.match(await rows.first().innerText(), /show what the model sees/);
  });
});
