// One session in the packaged extension, in the order in which a new user would meet things. Later tests build on earlier ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { startModel } from "./model.mjs";
import { canary, shop } from "./shop.mjs";
import { eventually, User } from "./user.mjs";
import { missingPrograms, Workbench, writeFiles } from "./workbench.mjs";

const edit = (path, old_string, new_string) => ["edit_file", { path, old_string, new_string }];
const gone = (locator) => locator.first().waitFor({ state: "hidden" });

describe("the packaged extension", { skip: missingPrograms() }, () => {
  let bench, model, page, user, chat, project, failed;
  const saved = (name) => readFileSync(join(project, name), "utf8");
  const lastAsked = () => model.requests.findLast(({ isSuggestion }) => !isSuggestion).body;
  const zonesBecome = (expected, folder = project) =>
    eventually(() => {
      const zones = JSON.parse(bench.cordon(folder, "zones", "--json")).filter(({ start }) => start);
      assert.deepEqual(
        zones.map(({ path, start, end, level }) => `${path}:${start}-${end} ${level}`),
        expected,
      );
    });

  // Set CORDON_TEST_SCREENSHOTS to a folder to get a picture of the end of each step.
  function step(name, run) {
    it(name, async (t) => {
      if (failed) return t.skip("an earlier step failed");
      try {
        await run();
      } catch (error) {
        failed = true;
        throw error;
      } finally {
        const folder = process.env.CORDON_TEST_SCREENSHOTS;
        if (folder) await page.screenshot({ path: join(folder, `${name.replace(/\W+/g, "-")}.png`) });
      }
    });
  }

  before(async () => {
    model = await startModel();
    bench = new Workbench();
    // A project must not be able to choose the program that runs.
    project = bench.project("shop", { ...shop, ".vscode/settings.json": '{"cordon.serverPath": "./not-cordon"}' });
    await bench.start();
    await bench.open(project);
    page = bench.page;
    user = new User(page);
    chat = user.chat;
  });

  after(async () => {
    model?.stop();
    await bench?.stop();
  });

  step("opens the walkthrough on the first run", async () => {
    await page.locator(".getting-started-step", { hasText: "Lock some lines" }).waitFor();
    await user.status.getByText("no model").waitFor();
  });

  step("offers the levels in the words of the server", async () => {
    await user.open("pricing.py");
    await user.goTo("if tier");
    await user.chord("l");
    await user.box.getByText("The model can neither read nor change these lines.").waitFor();
  });

  step("locks the function at the cursor by key, and a selection by code action", async () => {
    await user.pick("interface");
    await zonesBecome(["pricing.py:4-7 interface"]);
    await user.goTo("def tax");
    await user.codeAction("lock tax as hidden");
    await zonesBecome(["pricing.py:4-7 interface", "pricing.py:10-11 hidden"]);
  });

  step("locks and changes a level from the line numbers", async () => {
    for (const [line, level] of [
      ["14", "Confirm"],
      ["11", "Readonly"],
    ]) {
      await user.editor.locator(".line-numbers").getByText(line, { exact: true }).click({ button: "right" });
      await user.menu("Cordon: Lock", `Lock as ${level}`);
      if (level === "Readonly") await user.answer("All of lines 10-11 are hidden", "Release");
      await page.locator(".statusbar").getByText(`as ${level.toLowerCase()}`).waitFor();
    }
    await zonesBecome(["pricing.py:4-7 interface", "pricing.py:10-11 readonly", "pricing.py:14-15 confirm"]);
  });

  step("draws a tint and an icon of its own shape for each level", async () => {
    await eventually(async () => {
      const shapes = (await user.gutter()).map((url) => atob(url.match(/base64,([^"]+)/)[1]).match(/ d="([^"]+)"/)[1]);
      assert.equal(new Set(shapes).size, 3);
      const tints = await user.editor
        .locator(".view-overlays .cdr")
        .evaluateAll((lines) => lines.filter((line) => getComputedStyle(line).borderLeftWidth !== "0px").length);
      assert.equal(tints, 8);
    });
  });

  step("takes notes, and shows them on hover with what the model gets", async () => {
    await user.goTo("if tier");
    await user.chord("n");
    await user.enter("Note for the model", "returns cents");
    await user.hover("if tier", "returns cents");
    await user.chord("p");
    await user.enter("Private note", "agreed in March");
    const said = await user.hover("if tier", "agreed in March");
    assert.match(said, /interface/);
    assert.match(said, /<<ai-hidden:0:4 lines \| def discount\(tier, amount\):/);
  });

  step("closes a folder from the explorer, and lists all zones", async () => {
    for (const level of ["interface", "closed"]) {
      await user.row("contracts").click({ button: "right" });
      await user.menu("Cordon", /Lock File or Folder/);
      await user.pick(level);
      await user.row("contracts").locator(`[aria-label*="Cordon: ${level}"]`).waitFor();
    }
    await user.run("Cordon: List All Zones");
    await user.row(/contracts.*closed/).waitFor();
    await user.row(/discount.*interface · lines 4–7 · returns cents/).waitFor();
    assert.throws(() => bench.cordon(project, "view", "contracts/terms.txt"), /closed|not exist/);
  });

  step("shows what the model sees, live", async () => {
    await user.goTo("Prices, in");
    await user.chord("v");
    const view = page.locator('.monaco-editor[data-uri^="cordon-view"]');
    await user.line("ai-hidden:0:4", view).waitFor();
    await page.keyboard.type("  # unsaved");
    await user.line("unsaved", view).waitFor();
    assert.ok(!(await view.innerText()).includes(canary));
    await user.run("File: Revert File");
    await gone(user.line("unsaved", view));
    await user.run("View: Close Editors in Other Groups");
  });

  step("sets up a model that it has tried, with its key in secret storage", async () => {
    await user.run("Cordon: Set Up a Model");
    await user.pick("A local or other server");
    await user.enter("address", `${model.url}/v1`);
    await user.enter("secret storage", "wrong-key");
    await user.enter("The model's name", "replay");
    await user.answer("401 Unauthorized", "Edit and Try Again");
    await user.box.filter({ hasText: "address" }).waitFor();
    assert.equal(await user.box.locator("input[type=text]").inputValue(), `${model.url}/v1`);
    await user.press("Enter");
    await user.enter("secret storage", "key-of-the-test");
    await user.pick("replay");
    await page.locator(".statusbar").getByText("now uses replay").waitFor();
    const config = readFileSync(join(bench.env.XDG_CONFIG_HOME, "cordon", "config.toml"), "utf8");
    assert.match(config, /replay/);
    assert.doesNotMatch(config, /key-of-the-test/);
  });

  step("suggests ghost text, but not inside a zone or when turned off", async () => {
    await user.goTo("if tier");
    await user.status.getByText("off here").waitFor();
    assert.equal(model.requests.length, 0);
    model.suggestions = { "sum(prices)  #": " with no tax" };
    await user.goTo("return sum");
    await page.keyboard.type("  ");
    await page.locator(".notification-toast", { hasText: "suggest as you type in shop?" }).waitFor();
    assert.equal(model.requests.length, 0);
    await user.answer("suggest as you type in shop?", "Allow as I type");
    await eventually(() => assert.match(bench.cordon(project, "suggestions"), /may send/));
    await user.goTo("return sum");
    await page.keyboard.type("#");
    await page.locator(".ghost-text-decoration, .ghost-text").first().waitFor();
    await user.press("Tab", "Control+s");
    await eventually(() => assert.match(saved("pricing.py"), /sum\(prices\) {2}# with no tax\n/));
    assert.equal(model.requests.at(-1).key, "Bearer key-of-the-test");
    await user.chord("s");
    await user.status.getByText("suggestions off").waitFor();
  });

  step("streams a chat task with its steps and a refused edit", async () => {
    let finish;
    model.script(
      {
        text: "I will **read** it first.",
        calls: [["read_file", { path: "pricing.py" }]],
        until: new Promise((resolve) => {
          finish = resolve;
        }),
      },
      { calls: [edit("pricing.py", "amount // 5", "amount // 4")] },
      {
        calls: [
          edit("pricing.py", "Prices, in cents.", "Prices, in whole cents."),
          edit("pricing.py", "499 + 50", "599 + 50"),
          edit("pricing.py", "def total(prices):", "def total(prices: list):"),
          edit("cart.py", '"Total"', '"Sum"'),
        ],
      },
      { text: "The tax is locked. I changed:\n\n- the `shipping` fee\n- the label" },
    );
    await user.chord("c");
    await user.say("Raise the fees");
    await chat.locator(".reply strong", { hasText: "read" }).waitFor();
    finish();
    await chat.locator(".step", { hasText: "Read pricing.py" }).waitFor();
    await chat.locator(".refused", { hasText: "readonly" }).waitFor();
    await chat.locator(".reply li code", { hasText: "shipping" }).waitFor();
    await chat.locator(".bar", { hasText: "4 hunks in 2 files" }).waitFor();
    assert.equal(saved("cart.py"), shop["cart.py"]);
  });

  step("reviews in the diff view, with the tests on top and confirm hunks apart", async () => {
    await chat.getByRole("button", { name: "Review" }).click();
    await user.row("Needs your separate consent").waitFor();
    assert.match(await user.row("").first().innerText(), /1 passed/);
    await user.row(/line 1(?!\d).*whole cents/).click();
    await page.locator(".monaco-diff-editor").waitFor();
    await user.lens("1 passed").waitFor();
    await user.lens("Confirm this locked change").waitFor();
  });

  step("settles single hunks, and leaves a confirm hunk out of apply all", async () => {
    await user.clickLens("Decline", user.row("whole cents"), "hidden");
    await user.run("Cordon: Apply All Ordinary Hunks");
    await eventually(() => assert.match(saved("cart.py"), /"Sum"/));
    await page.locator(".statusbar").getByText("Review 1 hunk").waitFor();
    await user.row("Stale").waitFor();
    await gone(user.lens("Apply"));
    await user.clickLens("Confirm this locked change", page.locator(".monaco-diff-editor"), "hidden");
    await user.open("pricing.py");
    await user.press("Control+s");
    await eventually(() => assert.match(saved("pricing.py"), /599 \+ 50[\s\S]*prices: list/));
    assert.match(saved("pricing.py"), /Prices, in cents[\s\S]*amount \/\/ 5/);
  });

  step("undoes the run", async () => {
    await user.run("Cordon: Undo a Run");
    await user.pick("Raise the fees");
    await user.line("499 + 50").waitFor();
    await eventually(() => assert.equal(saved("cart.py"), shop["cart.py"]));
    await user.goTo("def total(prices):");
    await user.press("Control+s");
    await eventually(() => assert.doesNotMatch(saved("pricing.py"), /599|: list/));
    await zonesBecome(["pricing.py:4-7 interface", "pricing.py:10-11 readonly", "pricing.py:14-15 confirm"]);
  });

  step("asks the filter's and the model's questions in a follow-up turn", async () => {
    model.script(
      { calls: [["ask_user", { question: "Which currency?", choices: ["Euro", "Yen"] }]] },
      { text: "Noted." },
    );
    await user.say(`Is this right? return round(amount * ${canary})`);
    await chat.locator(".finding", { hasText: canary }).waitFor();
    await chat.getByRole("button", { name: "Cancel" }).click();
    await eventually(async () => assert.match(await chat.locator("textarea").inputValue(), /Is this right/));
    await chat.locator(".send").click();
    await chat.getByRole("button", { name: "Mask" }).click();
    await chat.getByRole("button", { name: "Yen" }).click();
    await chat.locator(".reply", { hasText: "Noted." }).waitFor();
    assert.match(lastAsked(), /Raise the fees.*Is this right.*Yen/s);
  });

  step("folds thinking, stops a turn, and finds an earlier chat in the history", async () => {
    await chat.locator(".send").waitFor();
    await user.run("Cordon: New Chat");
    await chat.locator(".welcome").waitFor();
    model.script({
      thinking: "There is <b>no</b> last number.",
      text: "This never ends",
      until: new Promise(() => {}),
    });
    await user.say("Think for ever");
    await chat.locator(".reply", { hasText: "never ends" }).waitFor();
    const thought = chat.getByText("There is <b>no</b> last number.");
    assert.equal(await thought.isVisible(), false);
    await chat.locator(".thinking summary").click();
    await thought.waitFor();
    await chat.getByRole("button", { name: "Stop" }).click();
    await chat.getByText("Stopped.").waitFor();
    await chat.locator(".send").waitFor();
    await user.run("Cordon: Chat History");
    await user.pick("Raise the fees");
    await chat.locator(".refused").waitFor();
  });

  step("keeps hostile Markdown inert", async () => {
    const bait = `${model.url}/bait`;
    model.script({
      text: [
        `![pixel](${bait}) <img src="${bait}" onerror="document.title='ran'"> <script>document.title='ran'</script>`,
        `[run](command:cordon.ui.toggleSuggestions) [js](javascript:alert(1)) <${bait}> <iframe src="${bait}"></iframe>`,
        `<style>body{background:url(${bait})}</style> \u202egnp.exe`,
        '```"><img src=x>\n<b>code</b>\n```',
        "The end.",
      ].join("\n\n"),
    });
    await user.say("<b>Show</b> me");
    const reply = chat.locator(".reply", { hasText: "The end." });
    assert.match(await reply.innerText(), /<script>.*command:cordon.*\\u202egnp.*<b>code<\/b>/s);
    assert.equal(
      await chat.locator(".transcript").locator("a, b, img, iframe, script, style, [href], [src]").count(),
      0,
    );
    // The policy would hold even if an image did get in.
    const blocked = await reply.evaluate(
      (node, src) =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
          node.append(Object.assign(new Image(), { src }));
        }),
      bait,
    );
    assert.equal(blocked, "img-src");
    assert.ok(!model.requests.some(({ path }) => path.includes("bait")));
    await chat.locator(".send").waitFor();
  });

  step("shows an inline edit in place, to decline or apply", async () => {
    await user.open("cart.py");
    for (const [word, key] of [
      ["Amount", "Control+Shift+Backspace"],
      ["Due", "Control+Enter"],
    ]) {
      model.script({ calls: [edit("cart.py", '"Total"', `"${word}"`)] }, { text: "Done." });
      await user.goTo("label =", 0);
      await user.chord("e");
      await user.enter("edit line 5", `Say ${word}`);
      await page.locator(".review-widget", { hasText: word }).waitFor();
      await user.lens("Apply").waitFor();
      await user.line('"Total"').waitFor();
      await user.press(key);
      await gone(page.locator(".review-widget"));
    }
    await user.press("Control+s");
    await eventually(() => assert.equal(saved("cart.py"), shop["cart.py"].replace("Total", "Due")));
  });

  step("hands a diagnostic to the agent, after showing its text", async () => {
    model.script({ calls: [edit("rounding.js", "rond", "round")] }, { text: "Fixed." });
    await user.open("rounding.js");
    await user.editor.locator(".squiggly-error").waitFor();
    await user.press("F8");
    await user.codeAction(/Cordon: .*fix/);
    await chat.locator(".asking", { hasText: "'rond' does not exist" }).getByRole("button", { name: "Send" }).click();
    await user.lens("Apply").waitFor();
    await user.clickLens("Apply", user.lens("Apply"), "hidden");
    await user.line("Math.round").waitFor();
    await user.press("Control+s");
    assert.match(lastAsked(), /rond' does not exist/);
  });

  step("explains a zone when it is marked, and shows that on hover", async () => {
    model.script({ text: "It prints the bill." });
    await user.open("cart.py");
    await user.goTo("label =");
    await user.run("Cordon: Lock as Explain");
    await user.hover("label =", "It prints the bill.");
    const asked = model.requests.length;
    await user.chord("x");
    await chat.locator(".explanation", { hasText: "It prints the bill." }).waitFor();
    assert.equal(model.requests.length, asked);
    await user.chord("u");
    await eventually(async () => assert.deepEqual(await user.gutter(), []));
  });

  step("shows a request from the journal", async () => {
    await user.run("Cordon: Show the Journal");
    await user.row("Sent to replay").first().click();
    await user.clickLens("Show the exact bytes", user.line('"messages"'), "visible");
  });

  step("shows the audit", async () => {
    await user.run("Cordon: Show the Audit");
    const audit = page
      .frameLocator("iframe.webview.ready:not([src*='purpose=webviewView'])")
      .frameLocator("#active-frame");
    await audit.locator(".answer h2").waitFor();
    await audit.locator(".map .tile", { hasText: "pricing.py" }).first().waitFor();
    await user.run("View: Close Editor");
  });

  step("moves zones with a file that is renamed", async () => {
    await user.open("pricing.py");
    await user.run("File: Reveal Active File in Explorer View");
    await page.locator(".explorer-folders-view .monaco-list:focus").waitFor();
    await user.press("F2");
    await page.locator(".explorer-folders-view input").fill("fees.py");
    await user.press("Enter");
    await zonesBecome(["fees.py:4-7 interface", "fees.py:10-11 readonly", "fees.py:14-15 confirm"]);
    await page.locator(".tab.active", { hasText: "fees.py" }).waitFor();
    await eventually(async () => assert.equal((await user.gutter()).length, 3));
  });

  step("keeps the projects of a multi-root workspace apart, and sees another process's lock", async () => {
    const other = bench.project("depot", { "stock.py": "def count():\n    return 3\n" });
    writeFiles(bench.home, {
      "both.code-workspace": JSON.stringify({ folders: [{ path: project }, { path: other }] }),
    });
    await bench.open(join(bench.home, "both.code-workspace"));
    await user.open("stock.py");
    bench.cordon(other, "lock", "stock.py:1-2", "--level", "readonly");
    await eventually(async () => assert.equal((await user.gutter()).length, 1));
    await user.chord("z");
    for (const text of ["depot", "stock.py", "shop", "fees.py"]) await user.row(text).waitFor();
    model.script({ calls: [["list_files", { path: "." }]] }, { text: "One file." });
    await user.run("Cordon: Open the Chat");
    await chat.locator(".model", { hasText: "depot" }).waitFor();
    await user.say("What is here?");
    await chat.locator(".reply", { hasText: "One file." }).waitFor();
    assert.match(lastAsked(), /stock\.py/);
    assert.doesNotMatch(lastAsked(), /cart\.py/);
  });

  step("has sent nothing concealed or private", () => {
    assert.ok(model.requests.some(({ body }) => body.includes("ai-hidden:0:4 lines")));
    for (const { body } of model.requests) assert.ok(!body.includes(canary) && !body.includes("agreed in March"), body);
  });
});
