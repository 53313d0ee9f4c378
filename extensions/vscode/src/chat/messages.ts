// What the extension and the chat's page say to each other.

export interface RunEvent {
  kind: string;
  text: string;
  tool?: string;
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
  /** The selected lines that would go with the next message, or "". */
  selection: string;
  proposal?: { summary: string; tests: string; clean: boolean };
  canUndo: boolean;
  questions: (Question & { id: number })[];
}

export type ToPage =
  | { type: "transcript"; events: RunEvent[] }
  | { type: "event"; event: RunEvent }
  | { type: "state"; state: ChatState }
  | { type: "unsent"; text: string }
  | { type: "focus" };

export type Action = "review" | "undo" | "setUp" | "stop";

export type FromPage =
  | { type: "ready" }
  | { type: "send"; text: string; withSelection: boolean }
  | { type: "answer"; id: number; answer: string | null }
  | { type: "copy"; text: string }
  | { type: "action"; action: Action };
