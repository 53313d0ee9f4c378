// What the model sees and what it was sent, with a model in Anthropic's format and one that fills in the middle.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { startModel } from "./model.mjs";
import { canary, shop } from "./shop.mjs";
import { eventually, User } from "./user.mjs";
import { missingPrograms, Workbench, writeFiles } from "./workbench.mjs";

describe("what is sent", { skip: missingPrograms() }, () => {
  let bench, page, user, model, view;
  const viewTabs = () => page.locator(".tab", { hasText: "Model's view of" }).allInnerTexts();

  async function viewShows(name, text) {
    await user.line(text, view).waitFor();
    await eventually(async () => assert.deepEqual(await viewTabs(), [`Model's view of ${name}`]));
  }

  before(async () => {
    bench = new Workbench();
    model = await startModel({ fill: "/infill" });
    const project = bench.project("shop", { "pricing.py": shop["pricing.py"], "cart.py": shop["cart.py"] });
    writeFiles(bench.env.XDG_CONFIG_HOME, {
      "cordon/config.toml": `[author]\nprovider = "anthropic"\nbase_url = "${model.url}"\nmodel = "replay"
api_key = "test-key"\n[suggestions]\nprovider = "openai"\nbase_url = "${model.url}/v1"\nmodel = "filler"\n`,
    });
    await bench.start();
    bench.cordon(project, "lock", "pricing.py:4-7");
    bench.cordon(project, "lock", "pricing.py:10-11", "--level", "readonly", "--note", "set by law");
    bench.cordon(project, "suggestions", "on");
    await bench.open(project);
    page = bench.page;
    user = new User(page);
    view = page.locator('.monaco-editor[data-uri^="cordon-view"]');
    await user.open("pricing.py");
  });

  afterEach(async ({ name }) => {
    const folder = process.env.CORDON_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name.replace(/\W+/g, "-")}.png`) });
  });

  after(async () => {
    model?.stop();
    await bench?.stop();
  });

  it("shows the note of a readonly zone in the view", async () => {
    await user.chord("v");
    await user.line("Note: set by law", view).waitFor();
    await view.locator(".codelens-decoration", { hasText: "Note: set by law" }).waitFor();
  });

  it("has the view follow a change of tab, and a rename", async () => {
    await user.open("cart.py");
    await viewShows("cart.py", "def receipt");
    await user.run("File: Reveal Active File in Explorer View");
    await user.row("cart.py").click();
    await user.press("F2");
    await page.locator(".explorer-item input").fill("basket.py");
    await user.press("Enter");
    await viewShows("basket.py", "basket.py (6 lines)");
    await user.open("pricing.py");
    await viewShows("pricing.py", "ai-hidden:0:4");
  });

  it("has the view back after a reload", async () => {
    await Promise.all([page.waitForEvent("load"), user.run("Developer: Reload Window")]);
    await viewShows("pricing.py", "ai-hidden:0:4");
    await user.goTo("Prices, in");
    await page.keyboard.type("  # unsaved");
    await user.line("unsaved", view).waitFor();
    await view.locator(".codelens-decoration", { hasText: "Note: set by law" }).waitFor();
    await user.run("File: Revert File");
  });

  it("takes ghost text from a model that fills in the middle", async () => {
    await user.run("View: Close Editors in Other Groups");
    model.suggestions = { "50 * weight +": " handling()" };
    await user.goTo("499 + 50");
    await page.keyboard.type(" +");
    await user.editor.locator(".ghost-text-decoration", { hasText: "handling" }).first().waitFor();
    await user.press("Tab");
    await user.line("weight + handling()").waitFor();
    const asked = model.requests.find(({ body }) => body.includes("weight +"));
    assert.equal(asked.path, "/infill");
    assert.match(JSON.parse(asked.body).input_prefix, /ai-hidden:0:4/);
    assert.match(JSON.parse(asked.body).input_suffix, /def total/);
    await user.run("File: Revert File");
  });

  it("runs a chat turn with a tool call in Anthropic's format", async () => {
    model.script(
      { thinking: "The tax is in pricing.", text: "I will look.", calls: [["read_file", { path: "pricing.py" }]] },
      { text: "The tax is a fifth." },
    );
    await user.chord("c");
    await user.say("How high is the tax?");
    await user.chat.getByText("The tax is a fifth.").waitFor();
    const { path, key, body } = model.requests.findLast(({ isSuggestion }) => !isSuggestion);
    assert.deepEqual([path, key], ["/v1/messages", "test-key"]);
    const [reply, results] = JSON.parse(body).messages.slice(-2);
    assert.deepEqual(
      reply.content.map(({ type }) => type),
      ["thinking", "text", "tool_use"],
    );
    assert.equal(results.content[0].tool_use_id, reply.content[2].id);
    assert.ok(!model.requests.some((request) => request.body.includes(canary)));
  });

  it("names each request in the journal, and opens one on what was new", async () => {
    await user.run("Cordon: Show the Journal");
    await user.row("Suggestion: pricing.py:15").first().waitFor();
    await user.row("Task: How high is the tax?").first().click();
    await user.line("Result of read_file").waitFor();
    assert.doesNotMatch(await user.editor.innerText(), /Instructions|Message.to.the.model/);
  });

  it("has the exact bytes one step further", async () => {
    await user.clickLens("Show the exact bytes", user.line('"messages"'), "visible");
  });
});
