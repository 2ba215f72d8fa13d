/**
 * Behaviour that Google's documentation leaves open. Each switch is off by default, which is the outcome that is
 * worse for a backup tool; a test turns one on to play the other. Each needs an assumption that names it, in
 * packages/operations/src/selftest/assumptions.
 */
export interface Quirks {
  /** Labels, description, clustering and constraints survive a snapshot, clone or restore. */
  snapshotKeepsMetadata?: boolean;
  /** A snapshot taken with `@ms` keeps its partitioning. */
  timeTravelSnapshotKeepsPartitioning?: boolean;
  /** As in a plain copy, `@ms` reaches an earlier table of the same name in tables.get, snapshots and extracts. */
  timeTravelCrossesReplacement?: boolean;
  /** `@ms` in the future reads the present. */
  timeTravelAcceptsFuture?: boolean;
  /** A copy to another location works, and a snapshot there becomes a plain table. */
  copiesAcrossLocations?: boolean;
  /** The bucket of an extract may be in another location than the dataset. */
  extractsAcrossLocations?: boolean;
  extractsSnapshots?: boolean;
  /** `table$partition@ms` works for an extract. */
  extractsPartitionsFromHistory?: boolean;
  /** INTERVAL and RANGE can be extracted to CSV and JSON. */
  extractsIntervalAndRange?: boolean;
  /** A wildcard extract of an empty table writes one file, not none. */
  emptyExtractWritesFile?: boolean;
  /** A failed extract does not leave its first file behind. */
  failedExtractCleansUp?: boolean;
  /** CSV extracts keep a TIMESTAMP's microseconds, not just its milliseconds. */
  csvKeepsMicroseconds?: boolean;
  /** CSV extracts quote an empty string, which tells it from NULL. */
  csvKeepsEmptyStrings?: boolean;
  /** Parquet extracts write FLOAT64 with 64 bits, not 32. */
  parquetKeepsDoubles?: boolean;
  parquetLoadsJson?: boolean;
  /** A copy may replace a table whose row access policies have the names of its own. */
  replacesPoliciesOfSameName?: boolean;
  /** Flushing the streaming buffer moves the modification times. */
  flushMovesModifiedTime?: boolean;
  /** Deleting some of a partition's rows moves its modification time. */
  deleteMovesPartitionTime?: boolean;

  // The rest are off by default because that is the likelier behaviour.
  /** A table with `requirePartitionFilter` can be extracted only by partition. */
  partitionFilterBlocksExtract?: boolean;
  /** Rows committed through the Storage Write API wait in the streaming buffer, out of counts and copies. */
  committedRowsWaitInBuffer?: boolean;
  /** Creating or dropping a row access policy leaves its table's modification time as it was. */
  policyKeepsModifiedTime?: boolean;
  /** A job that cannot start is refused by jobs.insert, instead of being accepted and failing later. */
  refusesJobsAtInsert?: boolean;
}
