// Each way to unlock releases what was pointed at and no more, and can be taken back.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { canary, shop } from "./shop.mjs";
import { eventually, User } from "./user.mjs";
import { missingPrograms, Workbench, writeFiles } from "./workbench.mjs";

const password = ["hT7", "x9Qw2LmZ4vB8"].join("");
const fees =
  "def fee(order):\n    return order * 0.0425\n\n\ndef flat():\n    return 495\n\n\ndef free():\n    return 0\n";
const nested = ["4-7 hidden", "5-6 readonly", "10-19 confirm", "14-15 interface"];

describe("releases", { skip: missingPrograms() }, () => {
  let bench, user, project;
  const cordon = (...args) => bench.cordon(project, ...args);
  const zonesBecome = (expected, file = "pricing.py") =>
    eventually(() => {
      const zones = JSON.parse(cordon("zones", file, "--json"));
      assert.deepEqual(
        zones.map(({ start, end, level }) => `${start}-${end} ${level}`),
        expected,
      );
    });
  const without = (zone) => nested.filter((other) => other !== zone);
  const lineMenu = (line) =>
    user.editor.locator(".line-numbers").getByText(line, { exact: true }).click({ button: "right" });

  // Set CORDON_TEST_SCREENSHOTS to a folder to get these pictures.
  async function picture(name) {
    const folder = process.env.CORDON_TEST_SCREENSHOTS;
    if (folder) await bench.page.screenshot({ path: join(folder, `${name.replace(/\W+/g, "-")}.png`) });
  }

  async function restore(what) {
    await user.run("Cordon: Take Back a Release");
    await user.pick(what);
  }

  // VS Code loses a click that comes while it redraws the list, so this clicks until the release is gone.
  async function restoreFromList(what) {
    const [released, timeout] = [user.row("Released"), 10_000];
    await released.waitFor();
    await eventually(async () => {
      if (!cordon("releases").includes(what)) return;
      await user.press("Escape");
      if ((await released.getAttribute("aria-expanded", { timeout })) === "false") await released.click({ timeout });
      await user.row(what).hover({ timeout });
      await picture("the list of releases");
      await user.row(what).locator(".action-label").click({ timeout });
      await user.row(what).waitFor({ state: "hidden", timeout });
    });
  }

  before(async () => {
    bench = new Workbench();
    const files = { "pricing.py": shop["pricing.py"], "fees.py": fees, "db.py": `password = "${password}"\n` };
    project = bench.project("shop", files);
    await bench.start();
    // This is a teammate's clone, in which a hidden function of fees.py has changed.
    cordon("lock", "fees.py:1-2");
    cordon("lock", "fees.py:5-6", "--level", "confirm");
    rmSync(join(bench.env.XDG_STATE_HOME, "cordon"), { recursive: true });
    writeFiles(project, { "fees.py": fees.replace("fee(order)", "charge(order)") });
    for (const [lines, level] of nested.map((zone) => zone.split(" "))) {
      cordon("lock", `pricing.py:${lines}`, "--level", level);
    }
    await bench.open(project);
    user = new User(bench.page);
    await bench.page.locator(".getting-started-step").first().waitFor();
    await user.open("pricing.py");
    await user.run("Cordon: List All Zones");
  });

  afterEach((t) => picture(t.name));
  after(() => bench?.stop());

  it("unlocks only the row of the list, and takes that back from the list", async () => {
    for (const [row, zone] of [
      [/confirm.*lines 10–19/, "10-19 confirm"],
      [/readonly.*lines 5–6/, "5-6 readonly"],
    ]) {
      await user.row(row).click({ button: "right" });
      await user.menu("Unlock Lines");
      await zonesBecome(without(zone));
      await restoreFromList(`pricing.py: ${zone.split(" ").reverse().join(" ")}`);
      await zonesBecome(nested);
      await user.row("Released").waitFor({ state: "hidden" });
    }
  });

  it("unlocks the one zone that is picked at the cursor", async () => {
    await user.goTo("if tier");
    await user.chord("u");
    await user.box.getByText("Unlock one zone").waitFor();
    await picture("the zones at the cursor");
    await user.pick("readonly");
    await zonesBecome(without("5-6 readonly"));
    await restore("readonly 5-6");
    await zonesBecome(nested);
  });

  it("unlocks one line from its number, selected or not", async () => {
    for (const selected of [true, false]) {
      await (selected ? user.goTo(/return\samount$/, 0) : user.goTo("Prices, in"));
      // The menu is made when it opens, perhaps before the editor has heard of the restored zone.
      await eventually(async () => {
        await lineMenu("7");
        const item = bench.page.locator(".monaco-menu .action-item", { hasText: "Unlock Lines" });
        await item.waitFor({ timeout: 3000 }).catch(async (error) => {
          await user.press("Escape");
          throw error;
        });
      });
      await user.menu("Unlock Lines");
      await zonesBecome(["4-6 hidden", ...without("4-7 hidden")]);
      await restore("hidden 7");
      await zonesBecome(nested);
    }
  });

  it("reveals no function by a lock on one of its lines", async () => {
    await lineMenu("7");
    await user.menu("Cordon: Lock", "Lock as Confirm");
    await user.answer("All of lines 4-7 are hidden", "Keep");
    await user.goTo(/return\samount$/, 0);
    await lineMenu("7");
    await user.menu("Cordon: Lock", "Lock as Confirm");
    await zonesBecome(nested.toSpliced(2, 0, "7-7 confirm"));
    cordon("unlock", "pricing.py:7", "--zone");
  });

  it("asks before a file with no rule loses its zones", async () => {
    await user.run("Cordon: Open or Unlock File or Folder");
    await user.page.locator(".notification-toast", { hasText: "Release its 4 zones" }).waitFor();
    await picture("the question");
    await user.answer("Release its 4 zones", "Keep");
    assert.ok(!cordon("view", "pricing.py").includes(canary));
    await user.run("Cordon: Open or Unlock File or Folder");
    await user.answer("Release its 4 zones", "Release");
    await zonesBecome([]);
    await restore("4 zones");
    await zonesBecome(nested);
  });

  it("lists a value that is no secret, and masks it again", async () => {
    await user.open("db.py");
    await user.codeAction("Not a secret");
    await eventually(() => assert.ok(cordon("view", "db.py").includes(password)));
    await restoreFromList("db.py:1: not a secret");
    await eventually(() => assert.ok(!cordon("view", "db.py").includes(password)));
  });

  it("keeps a file with a lost zone closed through other locks", async () => {
    await user.open("fees.py");
    await user.goTo("return 495");
    await user.run("Cordon: Lock as Readonly");
    await zonesBecome(["5-6 readonly"], "fees.py");
    await user.goTo("def free");
    await user.run("Cordon: Lock as Hidden");
    await zonesBecome(["5-6 readonly", "9-10 hidden"], "fees.py");
    assert.throws(() => cordon("view", "fees.py"), /closed/);
    await user.goTo("return order");
    await user.codeAction("re-lock the lost zone at charge as hidden");
    await eventually(() => assert.match(cordon("view", "fees.py"), /^<<ai-hidden:0:2 lines>>/));
  });
});
