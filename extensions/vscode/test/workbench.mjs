// Installs dist/cordon.vsix in a code-server with a home of its own, and opens it in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const patience = Number(process.env.CORDON_TEST_PATIENCE ?? 120) * 1000;

const vsix = fileURLToPath(new URL("../../../dist/cordon.vsix", import.meta.url));

function onPath(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

// conda-forge's code-server runs the first Node on the PATH, and its extension host needs the one installed beside it.
function codeServerFolder() {
  const program = onPath("code-server");
  const wrapped = readFileSync(program, "utf8").match(/^exec "?(\/[^"\n]+\/bin\/code-server)"? /m)?.[1];
  return dirname(wrapped ?? program);
}

// Returns why the tests must be skipped, or false. In CI they never are.
export function missingPrograms() {
  const missing = ["code-server", "chromium"].filter((name) => !onPath(name));
  const why = missing.length > 0 && `not on the PATH: ${missing.join(", ")}`;
  if (why && process.env.CI) throw new Error(why);
  return why;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

const settings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: false },
  "extensions.ignoreRecommendations": true,
  "typescript.disableAutomaticTypeAcquisition": true,
};

export class Workbench {
  home = realpathSync(mkdtempSync(join(tmpdir(), "cordon-")));
  env = {
    PATH: codeServerFolder() + delimiter + process.env.PATH,
    HOME: this.home,
    XDG_CONFIG_HOME: join(this.home, "config"),
    XDG_STATE_HOME: join(this.home, "state"),
    XDG_CACHE_HOME: join(this.home, "cache"),
    XDG_DATA_HOME: join(this.home, "data"),
    EXTENSIONS_GALLERY: "{}",
  };

  project(name, files) {
    const folder = join(this.home, name);
    writeFiles(folder, files);
    execFileSync("git", ["init", "-q"], { cwd: folder, env: this.env });
    return folder;
  }

  // Runs the program that was installed with the extension.
  cordon(cwd, ...args) {
    const extensions = join(this.home, "extensions");
    const installed = readdirSync(extensions).find((name) => name.startsWith("cordon."));
    const options = { cwd, env: this.env, encoding: "utf8", stdio: "pipe" };
    return execFileSync(join(extensions, installed, "bin", "cordon"), args, options);
  }

  async start(moreSettings = {}) {
    if (!existsSync(vsix)) throw new Error("there is no dist/cordon.vsix; run `npm run package` first");
    writeFiles(this.home, { "user/User/settings.json": JSON.stringify({ ...settings, ...moreSettings }) });
    const folders = ["--user-data-dir", join(this.home, "user"), "--extensions-dir", join(this.home, "extensions")];
    execFileSync("code-server", [...folders, "--install-extension", vsix], { env: this.env, stdio: "pipe" });

    const off = ["telemetry", "update-check", "workspace-trust", "proxy"].map((name) => `--disable-${name}`);
    this.server = spawn("code-server", [...folders, ...off, "--bind-addr", "127.0.0.1:0", "--auth", "none"], {
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    process.once("exit", () => this.server && this.endServer());
    for await (const line of createInterface(this.server.stdout)) {
      this.url = line.match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
      if (this.url) break;
    }
    if (!this.url) throw new Error("code-server ended before it listened");
    this.server.stdout.resume();

    this.browser = await chromium.launch({
      executablePath: onPath("chromium"),
      env: this.env,
      timeout: patience,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 860 } });
    this.page.setDefaultTimeout(patience);
  }

  async open(path) {
    await this.page.goto(`${this.url}/?${path.endsWith(".code-workspace") ? "workspace" : "folder"}=${path}`);
    await this.page.locator('[id="cordon.cordon.status"]').filter({ hasNotText: "not running" }).waitFor();
  }

  endServer() {
    try {
      process.kill(-this.server.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      this.endServer();
      await once(this.server, "exit");
    }
    this.server = undefined;
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}
