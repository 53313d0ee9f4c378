import { homedir } from "node:os";
import { resolve } from "node:path";
import * as vscode from "vscode";
import { ErrorCodes, LanguageClient, type Middleware, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { command, keep, log, logFailure } from "./editor";
import type { AskedQuestion, Commands, Meanings, Notifications, Requests } from "./protocol";
import { brief, messageOf } from "./words";

export const apiKeySecret = "apiKey";

const notifications = ["cordon/zones", "cordon/status", "cordon/changed", "cordon/event"] as const;

/** What the server's messages are to say in place of each command of the program. */
const actions = {
  init: "“Cordon: Set Up a Model”",
  doctor: "“Cordon: Check the Set-up”",
  zones: "“Cordon: List All Zones”",
  unlock: "“Cordon: Open or Unlock File or Folder”",
  restore: "“Cordon: Take Back a Release”",
  releases: "“Cordon: Take Back a Release”",
  "undo --list": "“Cordon: Undo a Run”",
  log: "“Cordon: Show the Journal”",
  suggestions: "“Cordon: Suggestions in This Project”",
};

export function suggestionsEnabled(): boolean {
  return vscode.workspace.getConfiguration("cordon").get("suggestions.enabled", true);
}

/** One `cordon lsp` for the whole window. Listeners outlive its restarts. */
export class Server {
  private client: LanguageClient | undefined;
  private started: Promise<void> = Promise.resolve();
  private readonly notified = keep(new vscode.EventEmitter<{ method: string; params: unknown }>());
  private readonly stateChanged = keep(new vscode.EventEmitter<void>());
  /** Fires when the server starts or stops. What an earlier one said no longer holds. */
  readonly onStateChange = this.stateChanged.event;
  answer: (question: AskedQuestion, token: vscode.CancellationToken) => Promise<string | null> = async () => null;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly middleware: Middleware,
  ) {
    command("restart", () => this.restart());
    command("showLog", () => log.show());
    keep(context.secrets.onDidChange(() => this.restart()));
    keep(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("cordon.serverPath")) void this.restart();
      }),
    );
  }

  get running(): boolean {
    return this.client?.state === State.Running;
  }

  get program(): string {
    const chosen = vscode.workspace.getConfiguration("cordon").get("serverPath", "").trim();
    return chosen.replace(/^~(?=\/)/, homedir) || this.context.asAbsolutePath("bin/cordon");
  }

  /** The program, for running in a project's folder. There a relative path could name one that came with the project. */
  get absoluteProgram(): string {
    return this.program.includes("/") ? resolve(homedir(), this.program) : this.program;
  }

  /** The variables that the program gets beyond the editor's own. */
  async variables(): Promise<Record<string, string>> {
    const key = await this.context.secrets.get(apiKeySecret);
    return key ? { CORDON_API_KEY: key } : {};
  }

  restart(): Promise<void> {
    this.started = this.started
      .then(() => this.stop())
      .then(() => this.start().catch((error) => this.offerHelp(error)));
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    if (client?.state === State.Running) await client.dispose().catch(logFailure);
  }

  on<M extends keyof Notifications>(method: M, listener: (params: Notifications[M]) => void): vscode.Disposable {
    return this.notified.event((sent) => sent.method === method && listener(sent.params as Notifications[M]));
  }

  async meanings(): Promise<Meanings> {
    return (await this.connected()).initializeResult?.capabilities.experimental?.cordon?.levels ?? {};
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]> {
    return this.send((client) => client.sendRequest(method as string, params));
  }

  /** Runs a command of the server, which leaves all showing to the extension. */
  async run<C extends keyof Commands>(
    name: C,
    argument: Commands[C][0],
    token?: vscode.CancellationToken,
  ): Promise<Commands[C][1]> {
    const params = { command: name, arguments: [{ ...argument, show: false }] };
    const method: string = "workspace/executeCommand";
    return this.send((client) =>
      token ? client.sendRequest(method, params, token) : client.sendRequest(method, params),
    );
  }

  /** Puts into plain words whatever comes of a request when the server goes away under it. */
  private async send<T>(request: (client: LanguageClient) => Promise<T>): Promise<T> {
    const client = await this.connected();
    return request(client).catch((error) => {
      const gone = client !== this.client || error?.code === ErrorCodes.PendingResponseRejected;
      throw gone ? new Error("the server was stopped or restarted before it had finished") : error;
    });
  }

  private async connected(): Promise<LanguageClient> {
    await this.started;
    if (!this.client || this.client.state === State.Stopped) {
      throw new Error('the server is not running; try "Cordon: Restart the Server"');
    }
    return this.client;
  }

  private async start(): Promise<void> {
    const env = { ...process.env, ...(await this.variables()) };
    const client = new LanguageClient(
      "cordon",
      "Cordon",
      // From the home folder, a relative path cannot name a program that came with the project.
      { command: this.program, args: ["lsp"], options: { env, cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: this.middleware,
        initializationOptions: () => ({
          extension: true,
          inlayHint: false,
          codeLens: false,
          diagnostic: false,
          suggestions: suggestionsEnabled(),
          actions,
        }),
      },
    );
    for (const method of notifications) {
      client.onNotification(method, (params: unknown) => this.notified.fire({ method, params }));
    }
    client.onRequest("cordon/question", async (question: AskedQuestion, token: vscode.CancellationToken) => {
      const answer = await this.answer(question, token);
      return answer === null ? null : { answer };
    });
    client.onDidChangeState(() => this.stateChanged.fire());
    this.client = client;
    await client.start();
  }

  private offerHelp(error: unknown): void {
    this.client = undefined;
    this.stateChanged.fire();
    const message = `Cordon: cannot start ${this.program}: ${messageOf(error)}`;
    void vscode.window.showErrorMessage(brief(message, 1000), "Set the Path", "Show the Log").then((choice) => {
      if (choice === "Show the Log") log.show();
      else if (choice) void vscode.commands.executeCommand("workbench.action.openSettings", "cordon.serverPath");
    });
  }
}
