import * as vscode from "vscode";
import { command, debounced, keep, mention, setContext } from "../editor";
import type { Projects } from "../projects";
import type { Hunk, Report, Review, Verdict } from "../protocol";
import type { Server } from "../server";
import { plural } from "../words";
import { tellUnsaved } from "./unsaved";

/** Hunks of a review, as the user was shown them. */
export interface Shown {
  root: string;
  review: Review;
  hunks: Hunk[];
}

/** Reports whether a hunk can be applied along with others. */
export function isOrdinary(hunk: Hunk): boolean {
  return !hunk.confirm && !hunk.problem;
}

/** The warning for a hunk with `runs`. */
export const runsWarning = "May run on your machine";

export function headline(report: Report | undefined): { text: string; icon: string; clean: boolean } {
  if (!report) return { text: "Not tested", icon: "circle-large-outline", clean: false };
  // A stale report opens with a line that says so.
  const text = report.lines[report.stale ? 1 : 0] ?? "";
  if (report.stale) return { text: `Stale. ${text}`, icon: "history", clean: false };
  return { text, icon: report.clean ? "pass" : "warning", clean: report.clean };
}

/** The pending proposal of each project, and the user's verdicts on it. */
export class Proposals {
  private readonly reviews = new Map<string, Review>();
  private readonly changed = keep(new vscode.EventEmitter<void>());
  readonly onChange = this.changed.event;
  private readonly outdated = new Set<string>();
  private readonly settling = new WeakSet<Review>();
  /** Only the server's latest review serves, so asking for one and settling one take turns. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly projects: Projects,
  ) {
    const renewSoon = debounced(200, () => this.renewOutdated());
    server.on("cordon/changed", ({ root }) => {
      this.outdated.add(root);
      renewSoon();
    });
    keep(projects.onChange(renewSoon));
    keep(
      server.onStateChange(() => {
        for (const root of this.reviews.keys()) this.take(root, undefined);
      }),
    );
    command("apply", (shown: Shown) => this.apply(shown));
    command("confirm", (shown: Shown) => this.settle(shown, { confirm: shown.hunks.slice(0, 1).map(({ id }) => id) }));
    command("decline", (shown: Shown) => this.decline(shown));
  }

  get all(): Shown[] {
    return [...this.reviews].map(([root, review]) => ({ root, review, hunks: review.hunks }));
  }

  of(root: string | undefined): Shown | undefined {
    return this.all.find((shown) => shown.root === root);
  }

  private take(root: string, review: Review | undefined): void {
    if (JSON.stringify(review) === JSON.stringify(this.reviews.get(root))) return;
    if (review) this.reviews.set(root, review);
    else this.reviews.delete(root);
    setContext("pending", this.reviews.size > 0);
    this.changed.fire();
  }

  renew(root: string): Promise<void> {
    this.outdated.delete(root);
    return this.inTurn(async () =>
      this.take(root, (await this.server.run("cordon.review", { uri: root })) ?? undefined),
    );
  }

  /** Applies the ordinary hunks among those shown. */
  async apply(shown: Shown): Promise<void> {
    const accept = shown.hunks.filter(isOrdinary).map(({ id }) => id);
    if (accept.length === 0) throw new Error("each hunk here needs an answer of its own; use the buttons on it");
    await this.settle(shown, { accept });
  }

  decline(shown: Shown): Promise<void> {
    return this.settle(shown, { decline: shown.hunks.map(({ id }) => id) });
  }

  private async settle({ root, review }: Shown, verdict: Verdict): Promise<void> {
    // The second half of a double click comes with the same review, which the first half uses up.
    if (this.settling.has(review)) return;
    this.settling.add(review);
    try {
      const argument = { uri: root, review: review.review, ...verdict };
      const { applied, pending, unsaved } = await this.inTurn(() => this.server.run("cordon.apply", argument));
      const done = verdict.decline
        ? `Declined ${plural(verdict.decline.length, "hunk")}`
        : `Applied ${plural(applied, "hunk")}`;
      mention(pending > 0 ? `${done}; ${pending} left` : done);
      tellUnsaved(done.toLowerCase(), root, unsaved);
    } catch (error) {
      this.settling.delete(review);
      throw error;
    } finally {
      await this.renew(root);
    }
  }

  private async renewOutdated(): Promise<void> {
    for (const { root, pending, running } of this.projects.all) {
      const held = this.reviews.get(root)?.hunks.length ?? 0;
      if (!running && (pending !== held || (held > 0 && this.outdated.has(root)))) await this.renew(root);
    }
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}
