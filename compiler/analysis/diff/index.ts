// What a change of policy does, for all calls.

import type { CheckedPolicy } from "../../model.js";
import { Budget } from "../space.js";
import type { Direction, SettingChange } from "./change.js";
import { compareTool, type DecisionChanges } from "./decisions.js";
import { audiencePairs, sidesOf } from "./pair.js";
import { compareSettings } from "./settings.js";

export interface PolicyDiff extends DecisionChanges {
  verdict: "equivalent" | Direction | "both" | "cannot decide";
  settings: SettingChange[];
}

const ORDER = ["looser", "both", "stricter", "neither"];

/** In each list, loosenings come first. */
export function diffPolicies(before: CheckedPolicy, after: CheckedPolicy): PolicyDiff {
  const budget = new Budget();
  const sides = sidesOf([before, after]);
  const settings = inOrder(compareSettings(sides, budget));
  const found: DecisionChanges = { changes: [], doubts: [], abridged: [] };
  for (const audiences of audiencePairs(sides)) compareTool(sides, audiences, budget, found);

  const changes = inOrder(found.changes);
  const doubts = inOrder(found.doubts);
  const known = new Set([...changes, ...settings].map(({ direction }) => direction));
  const [isLooser, isStricter] = [known.has("looser"), known.has("stricter")];
  let verdict: PolicyDiff["verdict"] = isLooser ? "looser" : isStricter ? "stricter" : "equivalent";
  if (doubts.some(({ direction }) => !known.has(direction))) verdict = "cannot decide";
  if (known.has("both") || (isLooser && isStricter)) verdict = "both";
  return { verdict, changes, settings, doubts, abridged: [...new Set(found.abridged)] };
}

function inOrder<Item extends Pick<SettingChange, "direction">>(items: Item[]): Item[] {
  return items.toSorted((one, other) => ORDER.indexOf(one.direction) - ORDER.indexOf(other.direction));
}
