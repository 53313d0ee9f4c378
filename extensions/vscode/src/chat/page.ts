import * as vscode from "vscode";
import { keep } from "../editor";
import type { FromPage, ToPage } from "./messages";

function htmlOf(webview: vscode.Webview, folder: vscode.Uri): string {
  const address = (name: string): vscode.Uri => webview.asWebviewUri(vscode.Uri.joinPath(folder, name));
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${address("chat.css")}">
</head>
<body><script nonce="${nonce}" src="${address("main.js")}"></script></body>
</html>`;
}

/** The chat's webview. It can load the extension's script and style, and nothing else. */
export class Page implements vscode.WebviewViewProvider {
  private readonly received = keep(new vscode.EventEmitter<FromPage>());
  readonly onMessage = this.received.event;
  private view: vscode.WebviewView | undefined;

  constructor(private readonly extension: vscode.Uri) {
    const webviewOptions = { retainContextWhenHidden: true };
    keep(vscode.window.registerWebviewViewProvider("cordon.chatView", this, { webviewOptions }));
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const folder = vscode.Uri.joinPath(this.extension, "webview");
    this.view = view;
    view.onDidDispose(() => {
      this.view = undefined;
    });
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [folder] };
    view.webview.onDidReceiveMessage((message: FromPage) => this.received.fire(message));
    view.webview.html = htmlOf(view.webview, folder);
  }

  /** A page that is not there yet says "ready" when it is, and gets everything then. */
  post(message: ToPage): void {
    void this.view?.webview.postMessage(message);
  }

  async reveal(preserveFocus: boolean): Promise<void> {
    if (this.view) this.view.show(preserveFocus);
    else await vscode.commands.executeCommand("cordon.chatView.focus", { preserveFocus });
    if (!preserveFocus) this.post({ type: "focus" });
  }
}
