import * as vscode from "vscode";
import { command, mention, tell } from "../editor";
import type { Projects } from "../projects";
import type { Server } from "../server";
import { brief, when } from "../words";
import { tellUnsaved } from "./unsaved";

export function offerUndo(server: Server, projects: Projects): void {
  command("undo", async (root?: unknown) => {
    const uri = typeof root === "string" ? root : await projects.currentRoot();
    const points = await server.request("cordon/undoPoints", { uri });
    if (points.length === 0) return tell("no run has been applied, so there is nothing to undo");
    const items = points.map(({ run, task, time, files }) => ({
      label: brief(task, 50) || run,
      description: time ? when(time) : "",
      detail: brief(files.join(", "), 1000),
      run,
    }));
    const choice = await vscode.window.showQuickPick(items, {
      title: "Cordon: undo a run",
      placeHolder: "The latest is first",
      matchOnDetail: true,
    });
    if (!choice) return;
    const { files, unsaved } = await server.run("cordon.undo", { uri, run: choice.run });
    mention(`Undid the run in ${files.join(", ")}`);
    tellUnsaved("undid the run", uri, unsaved);
  });
}
