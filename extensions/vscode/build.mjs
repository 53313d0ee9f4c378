// Builds dist/cordon.vsix at the root of the repository, with the bin/cordon that is there.

import { chmod, cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const repository = join(here, "..", "..");
// The package is exactly this folder.
const stage = join(here, "out");

/**
 * Returns the licences of the packages that were bundled.
 * @param {string[]} inputs
 * @returns {Promise<string>}
 */
async function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [];
  for (const folder of [...folders].sort()) {
    for (const name of (await readdir(join(here, folder))).filter((name) => /^licen[cs]e/i.test(name))) {
      notices.push(`${folder.replace(/.*node_modules\//, "")}\n\n${await readFile(join(here, folder, name), "utf8")}`);
    }
  }
  return notices.join("\n\n");
}

await rm(stage, { recursive: true, force: true });
await cp(join(repository, "bin", "cordon"), join(stage, "bin", "cordon"), { dereference: true }).catch((error) => {
  console.error(`Cannot take bin/cordon (${error.code}). Run \`make build\` first.`);
  process.exit(1);
});
await chmod(join(stage, "bin", "cordon"), 0o755);

const common = { absWorkingDir: here, bundle: true, minify: true, metafile: true };
const bundles = await Promise.all([
  build({ ...common, entryPoints: ["src/extension.ts"], outdir: stage, platform: "node", external: ["vscode"] }),
  build({ ...common, entryPoints: ["webview/main.ts", "webview/chat.css"], outdir: join(stage, "webview") }),
]);
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
await writeFile(join(stage, "NOTICES.txt"), await noticesFor(inputs));

const { scripts, dependencies, devDependencies, ...manifest } = JSON.parse(
  await readFile(join(here, "package.json"), "utf8"),
);
await writeFile(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
await writeFile(join(stage, ".vscodeignore"), "");
await cp(join(here, "media"), join(stage, "media"), { recursive: true });
await cp(join(here, "README.md"), join(stage, "README.md"));
await cp(join(repository, "LICENSE"), join(stage, "LICENSE"));

await mkdir(join(repository, "dist"), { recursive: true });
await createVSIX({
  cwd: stage,
  packagePath: join(repository, "dist", "cordon.vsix"),
  dependencies: false,
  allowMissingRepository: true,
});
