// What the extension and the chat's page say to each other.

export interface RunEvent {
  kind: string;
  text: string;
  tool?: string;
  path?: string;
  start?: number;
  end?: number;
  turn?: number;
}

/** Reports whether an event says what the user did with a change. */
export function isDecision({ kind }: RunEvent): boolean {
  return kind === "applied" || kind === "declined" || kind === "undone";
}

export interface Question {
  kind: "filter" | "approve" | "ask";
  text: string;
  findings: { kind: string; text: string; path?: string }[];
  choices: string[];
  freeText: boolean;
}

export interface ChatState {
  busy: boolean;
  model: string;
  modelProblem: string;
  /** The selected lines or the open file that would go with the next message, or "". */
  place: string;
  queue: string[];
  proposal?: { summary: string; tests: string; clean: boolean };
  canUndo: boolean;
  questions: (Question & { id: number })[];
}

export type ToPage =
  | { type: "transcript"; chat: string; events: RunEvent[] }
  | { type: "event"; event: RunEvent }
  | { type: "state"; state: ChatState }
  | { type: "unsent"; text: string; turn?: number }
  | { type: "mentions"; typed: string; mentions: string[] }
  | { type: "focus" };

export type Action = "review" | "undo" | "setUp" | "chatModel" | "stop";

export type FromPage =
  | { type: "ready" }
  | { type: "send"; text: string; withPlace: boolean; turn?: number }
  | { type: "unqueue"; index: number }
  | { type: "goBack"; turn: number }
  | { type: "complete"; typed: string }
  | { type: "open"; path: string; line: number }
  | { type: "answer"; id: number; answer: string | null }
  | { type: "copy" | "insert"; text: string }
  | { type: "action"; action: Action };
