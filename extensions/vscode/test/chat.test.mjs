// The chat from day to day. Later tests build on earlier ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { startModel } from "./model.mjs";
import { canary, shop } from "./shop.mjs";
import { eventually, User } from "./user.mjs";
import { missingPrograms, Workbench } from "./workbench.mjs";

const edit = (path, old_string, new_string) => ["edit_file", { path, old_string, new_string }];
const plan = (...steps) => ["update_plan", { steps }];
const gone = (locator) => locator.first().waitFor({ state: "hidden" });

describe("the chat", { skip: missingPrograms() }, () => {
  let bench, model, page, user, chat, project;
  const saved = (name) => readFileSync(join(project, name), "utf8");
  const lastAsked = () => model.requests.at(-1).body;
  const toast = (text) => page.locator(".notification-toast", { hasText: text });

  async function replied(text) {
    await chat.locator(".reply", { hasText: text }).waitFor();
    await chat.locator(".send").waitFor();
  }

  async function changeMessage(text, action) {
    await chat.locator(".user", { hasText: text }).hover();
    await chat.locator(`.user:has-text("${text}") + .turn`).getByRole("button", { name: action }).click();
  }

  before(async () => {
    model = await startModel();
    bench = new Workbench();
    Object.assign(bench.env, { CORDON_BASE_URL: `${model.url}/v1`, CORDON_MODEL: "replay" });
    const { "test_cart.py": _, ...files } = shop;
    project = bench.project("shop", files);
    await bench.start({ "cordon.suggestions.enabled": false, "files.refactoring.autoSave": false });
    bench.cordon(project, "lock", "pricing.py:5-7");
    bench.cordon(project, "lock", "pricing.py:10-11", "--level", "readonly");
    await bench.open(project);
    page = bench.page;
    user = new User(page);
    chat = user.chat;
    await page.locator(".getting-started-step").first().waitFor();
    await user.open("cart.py");
    await user.chord("c");
  });

  afterEach(async (t) => {
    const folder = process.env.CORDON_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `chat-${t.name.replace(/\W+/g, "-")}.png`) });
  });

  after(async () => {
    model?.stop();
    await bench?.stop();
  });

  it("knows the open file, completes a mention, and colours code", async () => {
    model.script({ text: 'Take A, or B:\n\n```python\ndef free():\n    return "<b>0</b>"\n```' });
    await chat.locator(".chip", { hasText: "cart.py" }).waitFor();
    await chat.locator("textarea").pressSequentially("Look at @disc");
    await chat.locator(".option", { hasText: "discount" }).waitFor();
    await chat.locator("textarea").press("Enter");
    assert.equal(await chat.locator("textarea").inputValue(), "Look at @pricing.py#discount ");
    await chat.locator("textarea").press("Enter");
    await replied("Take A");
    await chat.locator(".step", { hasText: "Attached pricing.py#discount" }).waitFor();
    await chat.locator(".hljs-string", { hasText: "<b>0</b>" }).waitFor();
    assert.match(lastAsked(), /cart\.py open.*mentions discount.*ai-hidden:0/);
    assert.ok(!lastAsked().includes(canary));
  });

  it("inserts code through the guard, and Escape dismisses it", async () => {
    const insert = async () => {
      await chat.locator(".code").hover();
      await chat.getByRole("button", { name: "Insert" }).click();
    };
    await chat.getByRole("button", { name: "pricing.py#discount" }).click();
    await user.goTo("def tax");
    await insert();
    await toast("readonly").waitFor();
    await user.goTo("return sum");
    await insert();
    await page.locator(".review-widget", { hasText: "free" }).waitFor();
    await user.lens("Not tested").waitFor();
    await user.press("Escape");
    await gone(page.locator(".review-widget"));
    await eventually(() => assert.doesNotMatch(bench.cordon(project, "diff"), /free/));
  });

  it("goes on after a reload, with the draft and the model's own reply", async () => {
    await chat.locator("textarea").fill("Do B");
    await eventually(async () => assert.equal(await chat.locator(".send").isEnabled(), true));
    await user.run("Developer: Reload Window");
    await page.waitForEvent("load");
    await replied("Take A");
    assert.equal(await chat.locator("textarea").inputValue(), "Do B");
    model.script({ text: "B is cut of", ends: "length" }, { text: "B it is." });
    await chat.locator(".send").click();
    await replied("B it is.");
    await replied("B is cut of");
    assert.match(lastAsked(), /Take A, or B.*Do B/);
  });

  it("shows a plan as a checklist and a question once, and queues a message", async () => {
    model.script(
      { calls: [plan("[>] Ask", "[ ] Edit"), ["ask_user", { question: "Which word?", choices: ["Sum"] }]] },
      { calls: [edit("cart.py", "Total", "Sum"), edit("pricing.py", "499", "599"), plan("[x] Ask", "[>] Edit")] },
      { text: "Edited." },
      { text: "Nothing more." },
    );
    await user.say("Reword it");
    await chat.locator(".asking").waitFor();
    assert.equal(await chat.getByText("Which word?").count(), 1);
    await chat.locator("textarea").fill("Anything else?");
    await chat.locator("textarea").press("Enter");
    await chat.locator(".queued", { hasText: "Anything else?" }).waitFor();
    await chat.getByRole("button", { name: "Sum" }).click();
    await replied("Nothing more.");
    assert.equal(await chat.getByText("Which word?").count(), 1);
    const states = await chat.getByRole("checkbox").evaluateAll((items) => items.map((item) => item.ariaChecked));
    assert.deepEqual(states, ["true", "mixed"]);
  });

  it("retries with another model", async () => {
    model.script({ text: "A second opinion." });
    await chat.locator(".model").click();
    await user.pick("second");
    await chat.locator(".model", { hasText: "second" }).waitFor();
    await chat.getByRole("button", { name: "Retry" }).click();
    await replied("A second opinion.");
    assert.equal(await chat.getByText(/Nothing more\.|Anything else\?/).count(), 1);
    assert.match(lastAsked(), /"model":"second".*Edited\..*Anything else/);
  });

  it("applies once on a double click, says what is unsaved, and keeps that in the transcript", async () => {
    await user.open("cart.py");
    await chat.getByRole("button", { name: "Review" }).click();
    await page.locator(".monaco-diff-editor").waitFor();
    await user.run("Notifications: Clear All Notifications");
    await user.row("line 5").hover();
    await page.getByRole("button", { name: "Apply All Ordinary Hunks" }).dblclick();
    await user.answer("Not saved yet: cart.py", "Save");
    await eventually(() => assert.match(saved("pricing.py") + saved("cart.py"), /599[\s\S]*Sum/));
    assert.equal(await page.locator(".notification-toast .codicon-error").count(), 0);
    await user.run("Cordon: Undo a Run");
    await user.box.getByText(/\d:\d\d/).waitFor();
    assert.equal(await user.box.locator(".monaco-list-row").count(), 1);
    await user.press("Escape");
    await user.chord("c");
    await chat.locator(".applied", { hasText: "Applied 1 hunk in cart.py" }).waitFor();
  });

  it("edits an earlier message on the code as it was then", async () => {
    model.script({ calls: [edit("cart.py", "Total", "Due")] }, { text: "Now it says Due." });
    await changeMessage("Reword it", "Edit");
    await chat.locator("textarea").fill("Say Due");
    await chat.locator(".send").click();
    await chat.locator(".asking", { hasText: "undone in cart.py, pricing.py" }).getByText("Yes").click();
    await replied("Now it says Due.");
    await chat.locator(".bar", { hasText: "1 hunk in 1 file" }).waitFor();
    assert.equal(await chat.getByText(/Reword it|second opinion|Applied/).count(), 0);
    assert.doesNotMatch(lastAsked(), /Reword it|old_string is not/);
  });

  it("goes back to before a message, which returns to the box", async () => {
    await chat.locator(".model").click();
    await user.pick("replay");
    await changeMessage("Say Due", "Go back");
    await gone(chat.locator(".reply", { hasText: "says Due" }));
    await gone(chat.getByRole("button", { name: "Review" }));
    await eventually(async () => assert.equal(await chat.locator("textarea").inputValue(), "Say Due"));
    assert.equal(await chat.locator(".model").innerText(), "replay");
  });

  it("names its own action as a remedy, and has that action", async () => {
    model.script({}, {}, {});
    await chat.locator(".send").click();
    await chat.locator(".error", { hasText: "“Cordon: Check the Set-up” checks the model" }).waitFor();
    await user.run("Cordon: Check the Set-up");
    await user.line("replay").waitFor();
  });

  it("keeps a reply that a restart cuts off, and says so in plain words", async () => {
    model.script({ text: "Half a thou", until: new Promise(() => {}) });
    await user.say("Think");
    await chat.locator(".reply", { hasText: "Half a thou" }).waitFor();
    await user.run("Cordon: Restart the Server");
    await replied("Half a thou");
    assert.match(await chat.locator(".transcript > :last-child").innerText(), /stopped or restarted|^Stopped/);
  });
});
