import { execFile } from "node:child_process";
import * as vscode from "vscode";
import type { Documents } from "./documents";
import { command } from "./editor";
import type { Projects } from "./projects";
import type { Server } from "./server";
import { printable } from "./words";

/** The program may be the extension's own, and so not on the user's PATH. */
export function offerDoctor(server: Server, projects: Projects, documents: Documents): void {
  command("doctor", async () => {
    const cwd = vscode.Uri.parse(await projects.currentRoot()).fsPath;
    const env = { ...process.env, ...(await server.variables()) };
    const progress = { location: vscode.ProgressLocation.Notification, title: "Cordon: checking", cancellable: true };
    const said = await vscode.window.withProgress(
      progress,
      (_, token) =>
        new Promise<string>((resolve) => {
          // It exits with an error if it finds a fault, and its output then says which.
          const child = execFile(server.absoluteProgram, ["doctor"], { cwd, env }, (error, stdout, stderr) =>
            resolve(stdout + stderr || (error?.message ?? "")),
          );
          token.onCancellationRequested(() => child.kill());
        }),
    );
    await documents.show("Cordon's check of the set-up", printable(said));
  });
}
