// Compares what the guard enforces beside the rules.

import type { Breaker, Budgets, Limit } from "../../../runtime/policy-info.js";
import { hashOfMeaning } from "../../check/hash.js";
import { fieldName } from "../../field.js";
import type { CheckedPolicy, Selector } from "../../model.js";
import { toolFormula } from "../../tables/audience.js";
import { selects } from "../claims/walk.js";
import { not } from "../logic/circuit.js";
import { type Budget, CallSpace } from "../space.js";
import type { Direction, SettingChange } from "./change.js";
import { compareManifests } from "./manifests.js";
import { audiencePairs, isInAudiences, type Pair, type Side } from "./pair.js";
import { byName, changed, compareAmounts, compareSets, type Difference, durationText } from "./values.js";

export function compareSettings(sides: Pair<Side>, budget: Budget): SettingChange[] {
  const policies = sides.map(({ policy }) => policy) as Pair<CheckedPolicy>;
  const each = <Item>(pick: (policy: CheckedPolicy) => Item) => policies.map(pick) as Pair<Item>;
  const selection = (pair: Pair<Limit | Breaker>) =>
    compareSelectors(
      sides,
      policies.map(({ selectors }, index) => selectors[pair[index]?.selector ?? 0]) as Pair<Selector>,
      budget,
    );
  const about = (subject: string, differences: Difference[]) =>
    differences.map((difference) => ({ subject, ...difference }));
  const byId = <Item extends { id: string }>(items: Item[]) => new Map(items.map((item) => [item.id, item]));
  const cooldowns = each(({ info }) => info.cooldown);
  return [
    ...byName(
      "limit",
      each(({ info }) => byId(info.limits)),
      "stricter",
      (pair) => [...selection(pair), ...compareLimits(pair)],
    ),
    ...about("budgets", compareBudgets(each(({ info }) => info.budgets))),
    ...byName(
      "breaker",
      each(({ info }) => byId(info.breakers)),
      "stricter",
      (pair) => [...selection(pair), ...compareBreakers(pair)],
    ),
    ...about("cooldown", compareSets(cooldowns.map((one) => (one ? [...one.classes, ...one.on] : [])))),
    ...about("redact", compareSets(each(({ redact }) => [...redact.fields.map(fieldName), ...redact.keys]))),
    ...compareManifests(sides, budget),
    ...byName(
      "promise",
      each(({ promises }) => byId(promises)),
      "neither",
      (pair) =>
        hashOfMeaning(pair[0]) === hashOfMeaning(pair[1]) ? [] : [{ direction: "neither", description: "changed" }],
    ),
  ];
}

function compareLimits([before, after]: Pair<Limit>): Difference[] {
  const [oldKeys = [], newKeys = []] = [before, after].map(({ per }) => per.map(({ name }) => name).sort());
  return [
    ...compareAmounts("max", before.max, after.max, "looser"),
    ...compareAmounts("window", before.windowMs, after.windowMs, "stricter", durationText),
    ...changed("per", oldKeys.join(", ") || undefined, newKeys.join(", ") || undefined),
    ...changed("sum", before.sum?.name, after.sum?.name),
  ];
}

function compareBudgets([before, after]: Pair<Budgets>): Difference[] {
  return [
    ...(["calls", "writes", "tokens", "cost"] as const).flatMap((key) =>
      compareAmounts(key, before[key], after[key], "looser"),
    ),
    ...compareAmounts("duration", before.durationMs, after.durationMs, "looser", durationText),
    ...compareAmounts("idle", before.idleMs, after.idleMs, "stricter", durationText),
  ];
}

function compareBreakers([
  { trip: before, windowMs: oldWindow },
  { trip: after, windowMs: newWindow },
]: Pair<Breaker>): Difference[] {
  const window = compareAmounts(
    "window",
    oldWindow,
    newWindow,
    before.kind === "spend" ? "stricter" : "both",
    durationText,
  );
  if (before.kind === "spend" && after.kind === "spend") {
    return [
      ...window,
      ...compareAmounts("max", before.max, after.max, "looser"),
      ...changed("sum", before.sum.name, after.sum.name),
    ];
  }
  if (before.kind === "spend" || after.kind === "spend") return changed("trips on", before.kind, after.kind);
  return [
    ...window,
    ...compareAmounts("errorRate", before.rate, after.rate, "looser"),
    ...compareAmounts("minCalls", before.minCalls, after.minCalls, "looser"),
  ];
}

/** To count fewer calls is looser. */
function compareSelectors(sides: Pair<Side>, selectors: Pair<Selector>, budget: Budget): Difference[] {
  const differences = new Map<Direction, string>();
  const isSame = hashOfMeaning(selectors[0]) === hashOfMeaning(selectors[1]);
  for (const audiences of audiencePairs(sides)) {
    const [wasFor, isFor] = [toolFormula(selectors[0], audiences[0]), toolFormula(selectors[1], audiences[1])];
    if (differences.size === 2 || (!wasFor && !isFor)) continue;
    // A selector that has not changed can still follow a tool's class or arguments.
    if (isSame && wasFor && isFor && !selectors[0].tools.includes("*")) continue;
    const space = new CallSpace(budget);
    const was = selects(space, selectors[0], audiences[0]).isPossible;
    const is = selects(space, selectors[1], audiences[1]).isPossible;
    const isTool = isInAudiences(space, sides, audiences);
    for (const [direction, claims] of [
      ["looser", [was, not(is)]],
      ["stricter", [not(was), is]],
    ] as const) {
      if (differences.has(direction)) continue;
      const answer = space.find([isTool, ...claims], [], (call) => {
        const [before, after] = [sides[0].judge.judge(call), sides[1].judge.judge(call)];
        const counted = [before.isSelectedBy(selectors[0]), after.isSelectedBy(selectors[1])];
        return counted[0] !== counted[1] && counted[0] === (direction === "looser") ? before.call : undefined;
      });
      const verb = direction === "looser" ? "no longer counts" : "now counts";
      if (answer.kind === "found") differences.set(direction, `${verb} ${answer.found}`);
      if (answer.kind === "undecided") differences.set(direction, `cannot decide whether it ${verb} some calls`);
    }
  }
  return Array.from(differences, ([direction, description]) => ({ direction, description }));
}
