// What the server and the page say to each other. Sentences arrive ready to show, in the command line's words.

export type Tone = "good" | "warn" | "bad" | "busy" | "quiet";

export interface Label {
  text: string;
  tone: Tone;
}

export interface StatusCount extends Label {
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
  /** While a new one is being taken, once they are listed. */
  datasets?: { done: number; total: number };
  /** Why the last attempt failed. */
  error?: string;
}

export interface Protection {
  /** As the exit status of `bqbm status`. */
  ok: boolean;
  protected: number;
  /** With the unprotected ones, and those whose backups were erased. */
  total: number;
  /** How many of the total are views. */
  views: number;
  unlisted: number;
  counts: StatusCount[];
  findings: string[];
  /** When rows were last counted. */
  uncounted?: string;
  /** Where one is set. */
  vault?: { label: Label; text: string };
  oldest?: { table: string; instant: string };
  /** Each one's text has the commands that restore and accept it. */
  losses: Some<Finding>;
  attention: Some<Finding>;
}

export interface Paged<Item> extends Some<Item> {
  page: number;
  pages: number;
}

export interface TablePage extends Paged<Finding> {
  /** How many tables match the search, whatever their status. */
  matches: number;
  /** Of those. The filter in use is always among them. */
  counts: StatusCount[];
  unlisted: number;
}

export interface PolicyView {
  origin: string;
  fields: [string, string][];
  file: string;
  hasOwnFile: boolean;
  problems: Label[];
  methods: {
    title: string;
    lastLabel: string;
    lastAt: string | null;
    nextDueAt: string | null;
    nextDue: string;
    failedIn?: string;
  }[];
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
  isHeld: boolean;
}

/** A backup in a table's chart. Its amounts only place it, so they may be rounded. */
export interface ChartPoint extends BackupView {
  amounts: { rows?: number; size?: number };
}

export interface LossMark {
  at: string;
  text: string;
  isOpen: boolean;
}

export interface RunSummary {
  /** The run id. Until the dispatcher has named the run, a stand-in. */
  id: string;
  isNamed: boolean;
  startedAt: string;
  kind: string;
  state: Label;
  isFollowed: boolean;
  /** Following ended before the run did, and it may have gone on. */
  isCutShort: boolean;
  /** Set if this console started it, for that table alone. */
  table?: string;
  tables: number;
  counts: StatusCount[];
  text: string;
}

export interface RunView extends RunSummary {
  findings: Some<Finding>;
  warnings: string[];
  /** What the command prints of it. */
  upkeep: string[];
}

/** Options of the commands that read rows, as typed. */
interface ReadingForm {
  source: string;
  where?: string;
  maxGib?: number;
  jobProject?: string;
}

interface PointForm {
  asOf?: string;
  from?: "snapshot" | "export" | "time-travel";
  backup?: string;
  key?: string[];
}

/** The options of `bqbm restore`, as typed. */
export interface RestoreForm extends ReadingForm, PointForm {
  to?: string;
  existing?: "skipExisting" | "overwrite" | "append";
  partitions?: string;
  lastDays?: number;
  location?: string;
  reason?: string;
  includeDropped?: boolean;
  newest?: boolean;
  createDataset?: boolean;
  withAccess?: boolean;
  dropRowPolicies?: boolean;
}

/** A plan's table, and what is said of it. */
export interface PlanText {
  header: string[];
  rows: string[][];
  notes: string[];
  totals: string;
}

export interface PlanView extends PlanText {
  id: string;
  /** Absent when the plan would do nothing. */
  question?: string;
  /** What its button says after "Yes,". */
  verb: string;
  changesExisting: boolean;
  /** A reason may be given with the answer. */
  takesReason?: boolean;
}

/** What came of a confirmed plan: the restore or run that it started, or what the command would print. */
export interface Done {
  restore?: string;
  run?: string;
  lines?: string[];
  /** Some of the work failed, and the command would exit 1. */
  hasFailures?: boolean;
}

export interface RestoreSummary {
  id: string;
  createdAt: string;
  state: Label;
  isRunning: boolean;
  /** Of the first table that has ended. */
  target?: string;
  reason?: string;
  undoes?: string;
  total: number;
  counts: StatusCount[];
}

export interface RestoreView extends RestoreSummary {
  text: string;
  isUnfinished: boolean;
  /** Who ran it, and why. */
  origin: string;
  canResume: boolean;
  canUndo: boolean;
  /** The latest restore that took this one back, or tried to. */
  undoneBy?: string;
  error?: string;
  /** Failures first. */
  outcomes: Some<Finding>;
}

export interface ReportView {
  since: string;
  at: string;
  headlines: [string, string][];
  /** What could not be read. */
  gaps: string[];
  costNotes: string[];
  costs: { title: string; header: string[]; rows: Some<string[]> }[];
  /** The file that `bqbm report --out` writes. */
  page: string;
}

/** GET /api/NAME: the query, and the reply. */
export interface Reads {
  info: [object, { project: string; now: number }];
  overview: [object, Freshness & { protection?: Protection }];
  tables: [{ search: string; status: string; page: number }, Freshness & { list?: TablePage }];
  verdict: [{ table: string }, Finding & { losses: string[] }];
  losses: [{ table: string }, LossMark[]];
  policy: [{ table: string }, PolicyView];
  /** A view or routine has no backups of its own, but the instants of the `definitions` that hold it, newest first. */
  backups: [{ table: string; limit: number }, Some<BackupView> & { chart: ChartPoint[]; definitions: Some<string> }];
  errors: [{ table: string }, { items: { time: string; runId?: string; text: string }[]; hasOlder: boolean }];
  runs: [object, RunSummary[]];
  run: [{ id: string }, RunView];
  "run-tables": [{ id: string }, string[]];
  restores: [{ search: string; page: number }, Paged<RestoreSummary>];
  "restore-plan": [{ id: string }, PlanText & { lines: number }];
  plan: [{ id: string }, PlanView & { isWorking: boolean; done?: Done; error?: string }];
  restore: [{ id: string }, RestoreView];
  report: [object, { isWorking: boolean; report?: ReportView; error?: string }];
}

/** POST /api/NAME: the body, and the reply. */
export interface Actions {
  refresh: [object, unknown];
  "back-up": [{ table: string }, { id: string }];
  follow: [{ id: string }, unknown];
  plan: [RestoreForm, PlanView];
  "plan-run": [{ scheduler?: string }, PlanView];
  "plan-rest": [{ id: string }, PlanView];
  "plan-undo": [{ id: string }, PlanView];
  "plan-accept": [{ scope: string }, PlanView];
  "plan-hold": [{ table: string; backup: string }, PlanView];
  "plan-release": [{ table: string; backup: string }, PlanView];
  "plan-erase": [{ source: string; reason: string; before?: string }, PlanView];
  "plan-sync": [object, PlanView];
  "plan-diff": [ReadingForm & PointForm & { against?: string }, PlanView];
  "plan-bisect": [ReadingForm & { good: string }, PlanView];
  "make-report": [{ since: string; prices?: string[] }, unknown];
  confirm: [{ plan: string; reason?: string }, Done];
}
