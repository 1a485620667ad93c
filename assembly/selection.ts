// The guard's two questions about which conditions hold for a call. Both answers are JSON lists.

import { Buffer } from "./buffer";
import { decideCall } from "./decision";
import { List, link } from "./image";
import { PlanRecord, PolicyRecord } from "./layout/policy";
import { Truth } from "./layout/value";
import { policyList } from "./policy";
import { nextPart, splitCall } from "./split";
import { findCandidates } from "./table/candidates";
import { either } from "./truth";

/** The indexes of the escalating rules that were true or unknown on the way to the decision. */
export function writeEscalations(output: Buffer, plan: usize): void {
  const ruleCount = policyList(PolicyRecord.Rules).count;
  const noted = Buffer.create(ruleCount);
  memory.fill(noted.extend(ruleCount), 0, ruleCount);
  decideCall(plan, noted);
  output.ascii("[");
  for (let rule = 0; rule < ruleCount; rule++) if (load<u8>(noted.start + rule)) output.separate().integer(rule);
  output.ascii("]");
}

/** [selector, truth] for each row that is not false for some part. A selector may have several rows. */
export function writeSelected(output: Buffer, plan: usize): void {
  const isSplit = splitCall(plan, PlanRecord.SelectorSplits);
  output.ascii("[");
  for (let row = findCandidates(link<List>(plan, PlanRecord.Selectors), false); row; row = row.next) {
    let truth = isSplit ? Truth.False : Truth.Unknown;
    if (isSplit) {
      do truth = either(truth, row.truthForPart());
      while (nextPart());
    }
    if (truth !== Truth.False) output.separate().ascii("[").integer(row.outcome).separate().integer(truth).ascii("]");
  }
  output.ascii("]");
}
