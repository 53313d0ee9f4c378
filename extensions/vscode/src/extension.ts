// Wiring. The extension draws and asks; what the model may see or change is decided by `cordon lsp`.

import type * as vscode from "vscode";
import { middleware } from "./actions";
import { Chat } from "./chat/chat";
import { Conversation } from "./chat/conversation";
import { Page } from "./chat/page";
import { Questions } from "./chat/questions";
import { offerDoctor } from "./doctor";
import { Documents } from "./documents";
import { InlineEdits } from "./edit";
import { subscriptions } from "./editor";
import { offerAudit, showJournal } from "./journal";
import { Projects } from "./projects";
import { Diffs } from "./review/diff";
import { Overview } from "./review/overview";
import { Preview } from "./review/preview";
import { Proposals } from "./review/proposals";
import { offerUndo } from "./review/undo";
import { Server } from "./server";
import { offerSetup } from "./setup";
import { showStatus } from "./status";
import { LiveView } from "./view";
import { offerWrap } from "./wrap";
import { ZoneList } from "./zones/list";
import { Locking } from "./zones/lock";
import { Marks } from "./zones/marks";

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server(context, middleware);
  const projects = new Projects(server);
  const documents = new Documents();
  const marks = new Marks(server);
  const proposals = new Proposals(server, projects);

  new Locking(server, marks);
  new ZoneList(server);
  new LiveView(server, marks, context.workspaceState);
  new Overview(server, projects, proposals, documents, new Diffs(proposals));
  new InlineEdits(server, marks, proposals, new Preview(proposals));
  const page = new Page(context.extensionUri);
  const conversation = new Conversation(server, page, context.workspaceState);
  new Chat(server, projects, proposals, marks, new Questions(server), page, conversation);
  showStatus(server, projects);
  showJournal(server, projects, documents);
  offerAudit(server, projects);
  offerUndo(server, projects);
  offerSetup(context, server);
  offerDoctor(server, projects, documents);
  offerWrap(server, projects);

  context.subscriptions.push(...subscriptions);
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
