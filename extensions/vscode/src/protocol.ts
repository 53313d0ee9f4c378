// The shapes of docs/protocol.md. Lines count from 1, except in a Range or a Position.

import type { Position, Range } from "vscode-languageclient";
import type { SavedChat } from "./chat/conversation";
import type { Question, RunEvent } from "./chat/messages";

export type Level = "hidden" | "interface" | "readonly" | "confirm" | "explain";
export type PathLevel = "closed" | "interface" | "readonly" | "confirm";

/** What each level does, in the server's words. An older server gives none. */
export type Meanings = Partial<Record<Level | PathLevel, string>>;

export interface Zone {
  start: number;
  end: number;
  level: Level;
  note?: string;
  privateNote?: string;
  docs?: boolean;
  standIn?: string;
  copyOf?: string;
  altered?: boolean;
  cell?: number;
  wholeCell?: boolean;
  /** Where a stronger level gets in its way: the level that binds it, the line for its marks, and their words. */
  binds?: Level | PathLevel;
  head?: number;
  label?: string;
  name?: string;
}

export interface Zones {
  uri: string;
  root: string;
  path: string;
  version?: number;
  level?: PathLevel;
  why?: string;
  fault?: boolean;
  lost?: boolean;
  zones: Zone[];
}

export interface Rule {
  uri: string;
  path: string;
  level: PathLevel;
  note?: string;
}

export interface Release {
  id: number;
  time?: string;
  what: string;
}

export interface ProjectZones {
  root: string;
  files: Zones[];
  rules: Rule[];
  /** An older server gives none. */
  releases?: Release[];
  error?: string;
}

export interface Place {
  uri: string;
  path: string;
}

/** What is concealed in a project though nobody locked it. */
export interface Detected {
  root: string;
  copies: (Place & { files: Zones[] })[];
  secrets: (Place & { line: number; token: string; masked: string })[];
  closed: { cause: string; paths: Place[]; more?: number }[];
  error?: string;
}

export interface Status {
  root: string;
  model: string;
  modelProblem?: string;
  running: boolean;
  pending: number;
  canUndo: boolean;
  suggestions: { enabled: boolean; on: boolean; why?: string; failing?: boolean };
}

export interface Hunk {
  id: string;
  path: string;
  kind: "edit" | "create" | "delete" | "rename";
  start: number;
  old: string[];
  newStart: number;
  new: string[];
  confirm: boolean;
  earlier: boolean;
  runs?: boolean;
  problem?: string;
}

export interface ChangedFile {
  path: string;
  uri: string;
  from: string;
  to: string;
  before: string;
  after: string;
}

export interface Report {
  lines: string[];
  clean: boolean;
  stale: boolean;
}

export interface Review {
  review: string;
  run: string;
  task: string;
  files: ChangedFile[];
  hunks: Hunk[];
  dropped: string[];
  report?: Report;
}

export interface Outcome {
  run: string;
  reply: string;
  refused?: string[];
}

export interface Entry {
  id: number;
  time: string;
  kind: string;
  agent?: string;
  model?: string;
  untraced?: number;
  files?: { path: string; concealed: number }[];
  concealed: number;
  characters: number;
  input_tokens: number;
  output_tokens: number;
  status?: string;
  path?: string;
  detail?: string;
}

export interface Row {
  start: number;
  end: number;
  level?: Level;
}

export interface At {
  uri: string;
}

export interface Lines extends At {
  range: Range;
}

export interface OpenCell {
  kind: "code" | "markdown" | "raw";
  id?: string;
  source: string;
}

/** One of the cells that a notebook editor has. */
export interface AtCell extends At {
  cell: number;
  cells: OpenCell[];
}

/** The argument of a code action that locks lines or unlocks a zone. */
export interface Offer extends Lines {
  level: Level;
  from?: Level;
}

export interface Verdict {
  accept?: string[];
  confirm?: string[];
  decline?: string[];
}

export interface Unsaved {
  /** The open files that a command has changed. */
  unsaved?: string[];
}

export interface Origin {
  root: string;
  chat?: string;
}

/** Each command's argument and result. */
export interface Commands {
  "cordon.lock": [(Lines | AtCell) & { level: Level; from?: Level; ask?: boolean; docs?: boolean }, Zone];
  "cordon.setStandIn": [Lines & { standIn: string }, Zone];
  "cordon.setNotes": [(Lines | AtCell) & { note?: string; privateNote?: string }, Zone];
  "cordon.unlock": [(Lines | AtCell) & { ask: true }, null];
  "cordon.unlockZone": [Offer, null];
  "cordon.lockPath": [At & { level: PathLevel }, unknown];
  "cordon.unlockPath": [At & { ask: true }, null];
  "cordon.unlockCopies": [At & { ask: true }, null];
  "cordon.allowSecret": [Lines & { token: string }, null];
  "cordon.restore": [At & { release: number }, Release];
  "cordon.explain": [Lines, { text: string }];
  "cordon.allowSuggestions": [At, { enabled: boolean }];
  "cordon.toggleSuggestions": [{ enabled: boolean }, unknown];
  "cordon.ask": [Lines & { instruction?: string }, Outcome];
  "cordon.fix": [Lines & { diagnostic: string }, Outcome];
  "cordon.chat": [
    At & { chat: string; instruction: string; range?: Range; position?: Position; model?: string; turn?: number },
    Outcome,
  ];
  "cordon.goBack": [At & { chat: string; turn: number }, SavedChat & Unsaved & { message: RunEvent }];
  "cordon.models": [At, string[]];
  "cordon.insert": [Lines & { text: string }, Outcome];
  "cordon.cancel": [At, null];
  "cordon.review": [At, Review | null];
  "cordon.apply": [At & Verdict & { review: string }, Unsaved & { applied: number; pending: number }];
  "cordon.discard": [At, null];
  "cordon.realRun": [At, { status: number; text: string }];
  "cordon.undo": [At & { run?: string }, Unsaved & { run: string; files: string[] }];
  "cordon.audit": [At, { text: string }];
  "cordon.journal": [At & { request?: number }, { text: string; entries?: Entry[] }];
}

/** Each request's parameters and result. */
export interface Requests {
  "cordon/listZones": [object, ProjectZones[]];
  "cordon/detected": [object, Detected[]];
  "cordon/view": [At, { text: string; rows: Row[] } | { closed: string }];
  "cordon/cells": [At & { cells: OpenCell[] }, Zones];
  "cordon/status": [At & { position?: Position }, Status];
  "cordon/chats": [At, { id: string; title: string; time: string }[]];
  "cordon/chat": [At & { chat: string }, SavedChat];
  "cordon/mentions": [At & { typed: string }, string[]];
  "cordon/undoPoints": [At, { run: string; task: string; time?: string; files: string[] }[]];
  "textDocument/codeAction": [
    { textDocument: At; range: Range; context: { diagnostics: []; only: string[] } },
    { command?: { command: string; arguments?: Offer[] } }[],
  ];
}

export interface Notifications {
  "cordon/zones": Zones;
  "cordon/status": Status;
  "cordon/changed": { root: string };
  "cordon/event": Origin & RunEvent;
}

export type AskedQuestion = Origin & Question;
