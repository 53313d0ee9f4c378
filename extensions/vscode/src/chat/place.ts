// Where the user is when they write, and the files that the chat points at.

import * as vscode from "vscode";
import type { Position, Range } from "vscode-languageclient";
import { invoke, keyOf, linesOf, nameOf, rangeOf, spanOf } from "../editor";
import type { Projects } from "../projects";
import type { Lines } from "../protocol";
import type { Proposals } from "../review/proposals";
import { lineSpan } from "../words";
import type { Marks } from "../zones/marks";

/** The open file, with its selection or its cursor. */
export interface Place {
  uri: string;
  range?: Range;
  position?: Position;
}

export function labelOf({ uri, range }: Place | Lines): string {
  return range ? `${nameOf(uri)}, ${lineSpan(spanOf({ uri, range }))}` : nameOf(uri);
}

/** Returns the user's place, if that is in a file of the project which the model knows of. */
export function placeIn(root: string | undefined, projects: Projects, marks: Marks): Place | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  // In a large project, a file's zones can be slow to come.
  const file = marks.of(editor.document.uri);
  if ((file ?? projects.current)?.root !== root || file?.level === "closed") return undefined;
  if (!editor.selection.isEmpty) return linesOf(editor.document.uri, editor.selection);
  return { uri: keyOf(editor.document.uri), position: { line: editor.selection.active.line, character: 0 } };
}

/** Opens a file of the project. One that only the proposal has opens in its diff. */
export async function openPath(root: string, path: string, line: number, proposals: Proposals): Promise<void> {
  const shown = proposals.of(root);
  const hunks = shown?.hunks.filter((hunk) => hunk.path === path) ?? [];
  if (hunks.some(({ kind }) => kind === "create" || kind === "rename")) return invoke("openHunk", { ...shown, hunks });
  const uri = vscode.Uri.joinPath(vscode.Uri.parse(root), path);
  await vscode.workspace.fs.stat(uri).then(undefined, () => Promise.reject(new Error(`there is no file ${path}`)));
  const first = line || hunks[0]?.start;
  await vscode.commands.executeCommand("vscode.open", uri, first ? { selection: rangeOf(first) } : {});
}
