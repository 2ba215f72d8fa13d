import type {
  BackupRequest,
  ExpiryRequest,
  KeepRequest,
  ResumeRequest,
  Stage,
  TableRequest,
  TaggerMessage,
} from "@bqbm/core";
import type { Remainder } from "./scope/tasks.ts";

/** What the stages send each other. */
export interface Messages {
  dispatcher: Remainder;
  configurator: TableRequest;
  snapshoter_bq: BackupRequest | ResumeRequest | KeepRequest | ExpiryRequest;
  snapshoter_gcs: BackupRequest | ResumeRequest;
  tagger: TaggerMessage;
}

export interface Queue {
  /** Once this resolves, the messages are the stage's concern. Each may reach it more than once, in any order. */
  send<To extends Stage>(stage: To, messages: Messages[To][]): Promise<void>;
}
