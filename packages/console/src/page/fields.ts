// The controls that stand for the command line's options.

export interface Field {
  name: string;
  label: string;
  /** Messages name the command line's options, so each control shows its own. */
  flag?: string;
  /** What an empty field means, or an example. */
  hint?: string;
  isRequired?: boolean;
  isSwitch?: boolean;
  /** Value and text. */
  choices?: [string, string][];
}

const BACKUP: Field = { name: "backup", label: "Backup", flag: "--backup", hint: "The newest" };
const AS_OF: Field = {
  name: "asOf",
  label: "As of a time, or “2 hours ago”",
  flag: "--as-of",
  hint: "2024-05-01 14:30 (UTC)",
};
const JOB_PROJECT: Field = {
  name: "jobProject",
  label: "Run the jobs in",
  flag: "--job-project",
  hint: "The table's project",
};
const FROM: Field = {
  name: "from",
  label: "Take it from",
  flag: "--from",
  choices: [
    ["", "Whichever is closest"],
    ["snapshot", "A snapshot"],
    ["export", "An export"],
    ["time-travel", "Time travel"],
  ],
};

const SOURCE: Field = {
  name: "source",
  label: "Table, dataset or project",
  hint: "project.dataset.table",
  isRequired: true,
};
const WHERE: Field = {
  name: "where",
  label: "Only these rows, which is billed",
  flag: "--where",
  hint: "day = '2024-05-01'",
};
const KEY: Field = { name: "key", label: "Key columns", flag: "--key", hint: "The primary key, or names and commas" };
const MAX_GIB: Field = { name: "maxGib", label: "Most GiB to be billed", flag: "--max-gib", hint: "100" };

export const RUN_FIELDS: Field[] = [
  { name: "scheduler", label: "Scheduler", flag: "--scheduler", hint: "Those that are neither dry nor forced" },
];

export const ERASE_FIELDS: Field[] = [
  SOURCE,
  { name: "reason", label: "Reason", flag: "--reason", hint: "For the receipt", isRequired: true },
  { name: "before", label: "Only the backups from before", flag: "--before", hint: "All" },
];

export const REPORT_FIELDS: Field[] = [
  { name: "since", label: "Since", flag: "--since", hint: "30 days ago" },
  { name: "prices", label: "Your prices, per GiB and month", flag: "--price", hint: "standard=0.023" },
];

export const DIFF_FIELDS: Field[] = [
  SOURCE,
  BACKUP,
  AS_OF,
  FROM,
  { name: "against", label: "Against", flag: "--against", hint: "The table now, or a backup's id or a time" },
  KEY,
  WHERE,
  MAX_GIB,
  JOB_PROJECT,
];

export const BISECT_FIELDS: Field[] = [
  { ...SOURCE, label: "Table" },
  { name: "good", label: "True of a good table", flag: "--good", hint: "COUNTIF(total = 0) = 0", isRequired: true },
  WHERE,
  MAX_GIB,
  JOB_PROJECT,
];

export const RESTORE_FIELDS: Field[] = [
  SOURCE,
  { name: "to", label: "Restore to", flag: "--to", hint: "The original place" },
  {
    name: "existing",
    label: "If the target exists",
    choices: [
      ["", "Refuse it"],
      ["skipExisting", "Skip it (--skip-existing)"],
      ["overwrite", "Overwrite it (--overwrite)"],
      ["append", "Add the rows to it (--append)"],
    ],
  },
  AS_OF,
  BACKUP,
  FROM,
  { name: "partitions", label: "Only these partitions", flag: "--partitions", hint: "20240501,20240502" },
  { name: "lastDays", label: "Only the last days", flag: "--last-days", hint: "All" },
  WHERE,
  KEY,
  MAX_GIB,
  { name: "location", label: "Rebuild in", flag: "--location", hint: "The same region" },
  JOB_PROJECT,
  { name: "reason", label: "Reason", flag: "--reason", hint: "For the restore's record" },
  ...[
    ["includeDropped", "Also what had been dropped by then", "--include-dropped"],
    ["newest", "Each table's newest point, even if it has lost rows or mixes runs", "--newest"],
    ["createDataset", "Create a lost dataset anew, which gives up undeleting it", "--create-dataset"],
    ["withAccess", "Give the source's access in another dataset or project too", "--with-access"],
    ["dropRowPolicies", "Bring rows back without their row access policies", "--drop-row-policies"],
  ].map(([name = "", label = "", flag]) => ({ name, label, flag, isSwitch: true })),
];
