// What the server and the page say to each other. Sentences arrive ready to show, in the command line's words.

export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

export interface Label {
  text: string;
  tone: Tone;
}

export interface Count extends Label {
  key: string;
  count: number;
}

/** The first items of a list that may be very long. */
export interface Some<Item> {
  items: Item[];
  total: number;
}

/** Something that deserves a look. `table` is set if it has a page. */
export interface Finding {
  name: string;
  table?: string;
  label: Label;
  text: string;
  recoveryPoint?: string;
}

/** How the cached status stands. */
export interface Freshness {
  /** Absent until the first one is there. */
  at?: string;
  /** While a new one is being taken: the tables looked at so far. */
  lookedAt?: number;
  /** Why the last attempt failed. */
  error?: string;
}

export interface Protection {
  protected: number;
  unprotected: number;
  unlisted: number;
  counts: Count[];
  findings: string[];
  oldest?: { table: string; instant: string };
  attention: Some<Finding>;
}

export interface TablePage extends Some<Finding> {
  page: number;
  pages: number;
  /** Of the tables that match the search, whatever their status. */
  counts: Count[];
  unlisted: number;
}

export interface PolicyView {
  origin: string;
  fields: [string, string][];
  file: string;
  hasOwnFile: boolean;
  problems: Label[];
  methods: { title: string; lastLabel: string; lastAt: string | null; nextDueAt: string | null; failedIn?: string }[];
  schedulers: string[][];
  unscheduled?: string;
  canBackUp: boolean;
}

export interface BackupView {
  id: string;
  instant: string;
  method: string;
  rows: string;
  size: string;
  expiresAt?: string;
  place: string;
  note: string;
  isUsable: boolean;
}

export interface RunSummary {
  /** The run id. Until the dispatcher has named the run, a stand-in. */
  id: string;
  isNamed: boolean;
  startedAt: string;
  kind: string;
  state: Label;
  isFollowed: boolean;
  /** Following ended before the run did. */
  isCutShort: boolean;
  tables: number;
  counts: Count[];
  text: string;
}

export interface RunView extends RunSummary {
  findings: Some<Finding>;
  warnings: string[];
}

/** The options of `bqbm restore`, as typed. */
export interface RestoreForm {
  source: string;
  to?: string;
  asOf?: string;
  from?: "snapshot" | "export" | "time-travel";
  backup?: string;
  existing?: "skipExisting" | "overwrite" | "append";
  partitions?: string;
  jobProject?: string;
  newest?: boolean;
  createDataset?: boolean;
  withAccess?: boolean;
  dropRowPolicies?: boolean;
}

export interface PlanView {
  id: string;
  header: string[];
  rows: string[][];
  notes: string[];
  totals: string;
  /** Absent when the plan would do nothing. */
  question?: string;
  changesExisting: boolean;
}

export interface RestoreSummary {
  id: string;
  createdAt: string;
  state: Label;
  isRunning: boolean;
  /** Of the first table that has ended. */
  target?: string;
  total: number;
  counts: Count[];
}

export interface RestoreView extends RestoreSummary {
  text: string;
  isUnfinished: boolean;
  canResume: boolean;
  error?: string;
  /** Failures first. */
  outcomes: Some<Finding & { undo?: string }>;
}

/** GET /api/NAME: the query, and the reply. */
export interface Reads {
  info: [object, { project: string; now: number }];
  overview: [object, Freshness & { protection?: Protection }];
  tables: [{ search: string; status: string; page: number }, Freshness & { list?: TablePage }];
  verdict: [{ table: string }, Finding];
  policy: [{ table: string }, PolicyView];
  backups: [{ table: string; limit: number }, Some<BackupView>];
  errors: [{ table: string }, { items: { time: string; runId?: string; text: string }[]; hasOlder: boolean }];
  runs: [object, RunSummary[]];
  run: [{ id: string }, RunView];
  restores: [object, RestoreSummary[]];
  restore: [{ id: string }, RestoreView];
}

/** POST /api/NAME: the body, and the reply. */
export interface Actions {
  refresh: [object, unknown];
  "back-up": [{ table: string }, { id: string }];
  follow: [{ id: string }, unknown];
  plan: [RestoreForm, PlanView];
  "plan-rest": [{ id: string }, PlanView];
  confirm: [{ plan: string }, { id: string }];
}
