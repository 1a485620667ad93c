import type { Control } from "../control/control.js";
import { CONTROL_CHAIN } from "../trace/export.js";
import type { FedRecord } from "../trace/signals.js";
import { forgetCalls } from "./calls.js";
import { BUCKET_MS } from "./tallies.js";

/** Every session reports when it deletes old records, so the indexes follow the trace with no alarm of their own. */
export function feedRetention({ sql, host }: Control, _chain: string, records: FedRecord[]): void {
  const { traceRetentionMs } = host.settings;
  if (traceRetentionMs === undefined || !records.some(({ type }) => type === "expired")) return;
  const until = host.clock.now() - traceRetentionMs;
  forgetCalls(sql, until);
  sql.query("DELETE FROM model_tallies WHERE time <= ?", until);
  sql.query("DELETE FROM rule_tallies WHERE time <= ?", until - BUCKET_MS);
  sql.query("DELETE FROM limit_tallies WHERE time <= ?", until - BUCKET_MS);
  // Control's own chain is kept for ever.
  sql.query("DELETE FROM actions WHERE time <= ? AND chain != ?", until, CONTROL_CHAIN);
}
