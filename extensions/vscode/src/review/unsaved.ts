import * as vscode from "vscode";
import { keyOf, showFailure } from "../editor";
import { brief } from "../words";

/** Names those of a project's changed files that are not saved yet, and offers to save them. */
export function tellUnsaved(done: string, root: string, paths: string[] = []): void {
  const unsaved = paths.flatMap((path) => {
    const key = keyOf(vscode.Uri.joinPath(vscode.Uri.parse(root), path));
    const document = vscode.workspace.textDocuments.find(({ uri }) => keyOf(uri) === key);
    return document?.isDirty ? [{ path, document }] : [];
  });
  if (unsaved.length === 0) return;
  const message = `Cordon: ${done}. Not saved yet: ${brief(unsaved.map(({ path }) => path).join(", "), 300)}`;
  vscode.window
    .showInformationMessage(message, "Save")
    .then((choice) => choice && Promise.all(unsaved.map(({ document }) => document.save())))
    .then(undefined, showFailure);
}
