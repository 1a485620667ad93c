import type { Truth } from "../assembly/layout/value.js";
import type { Decision } from "./decision.js";
import type { RuleOutcome, Walk } from "./policy.js";
import type { RuleInfo } from "./policy-info.js";

/** As assembly/explain.ts writes it. */
interface KernelWalk {
  part?: string;
  decision: Decision;
  rows: KernelRow[];
}
type KernelRow = [rule: number, truth: Truth, field?: string];

const RESULTS = ["false", "unknown", "true"] as const;

export function readWalks(text: string, rules: readonly RuleInfo[]): Walk[] {
  return (JSON.parse(text) as KernelWalk[]).map(({ rows, ...walk }) => ({ ...walk, rules: outcomes(rows, rules) }));
}

/** A rule is as true as its truest row. One that fails on the tool's name is a rule for other tools. */
function outcomes(rows: KernelRow[], rules: readonly RuleInfo[]): RuleOutcome[] {
  const truest = new Map<number, KernelRow>();
  for (const row of rows) {
    const [rule, truth, field] = row;
    if (field !== "tool" && truth > (truest.get(rule)?.[1] ?? -1)) truest.set(rule, row);
  }
  return [...truest.values()]
    .sort(([left], [right]) => left - right)
    .map(([rule, truth, field]) => ({
      rule: rules[rule] as RuleInfo,
      result: RESULTS[truth],
      ...(field && { field }),
    }));
}
