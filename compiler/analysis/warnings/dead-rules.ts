// Finds the rules that match no call first. Each is asked in turn, for each tool, whether some call gets past all that
// could take it away. If none does, the search says which of those rivals were enough.

import type { Action } from "../../../runtime/decision.js";
import { type Diagnostic, placeOf } from "../../diagnostic.js";
import type { CheckedPolicy, Rule } from "../../model.js";
import { audiencesOf } from "../../tables/audience.js";
import { isInAudience } from "../claims/audience.js";
import { type Step, type Walk, Walker } from "../claims/walk.js";
import { type Claim, NEVER, not } from "../logic/circuit.js";
import { type Budget, CallSpace } from "../space.js";
import { namedRules } from "../wording.js";

export interface DeadRule {
  rule: Rule;
  /** If several apply, for several tools, the last of these. */
  cause: (typeof CAUSES)[number];
  coveredBy: Rule[];
  /** It can still be named in a decision, for a call on which its tests are unknown. */
  decidesUnknowns: boolean;
}

const CAUSES = ["no tool", "contradiction", "schema", "base layer", "covered"] as const;

/** Something that takes a call away from a rule: another rule, or else a base layer's default block. */
interface Rival {
  claim: Claim;
  rule?: Rule;
}

/** Past this many rivals, the first set that covers a rule is not thinned out. */
const MAX_THINNED = 12;

export function findDeadRules(policy: CheckedPolicy, budget: Budget): { dead: DeadRule[]; undecided: Rule[] } {
  const walker = new Walker(policy);
  const audiences = audiencesOf(policy);
  const suspects = new Map<Rule, DeadRule>(
    policy.rules.map((rule) => [rule, { rule, cause: "no tool", coveredBy: [], decidesUnknowns: false }]),
  );
  const undecided: Rule[] = [];
  for (const audience of audiences) {
    if (!walker.placementsFor(audience).some((placements) => placements.some(({ rule }) => suspects.has(rule))))
      continue;
    const space = new CallSpace(budget);
    const walk = walker.walk(space, audience);
    const isTool = isInAudience(space, audience, audiences);
    for (const step of walk.steps) {
      const suspect = suspects.get(step.rule);
      const fate = suspect && examine(space, walk, step, isTool, suspect);
      if (fate === "undecided") undecided.push(step.rule);
      if (fate !== "none") suspects.delete(step.rule);
    }
  }
  return { dead: [...suspects.values()], undecided };
}

/** Looks for a call that the rule decides. If there is none, it adds the reason to `suspect`. */
function examine(space: CallSpace, walk: Walk, step: Step, isTool: Claim, suspect: DeadRule) {
  const { isTrue, isPossible } = step.verity;
  const position = walk.steps.indexOf(step);
  // That an overriding rule or a later layer takes a base rule's calls is the point of having them.
  const earlier = walk.steps.slice(0, position).filter(({ standsFor }) => !standsFor);
  const rivals: Rival[] = [
    ...earlier.flatMap(({ rule, layer, verity, applies }) => {
      if (layer === step.layer) return [{ claim: verity.isTrue, rule }];
      return isStricter(rule.action, step.rule.action) ? [{ claim: applies, rule }] : [];
    }),
    ...(step.rule.action === "block" ? [] : walk.defaultBlocks.slice(0, step.layer).map((claim) => ({ claim }))),
  ];
  const despite = (some: Rival[], ...claims: Claim[]) =>
    space.allows([isTool, ...claims, ...some.map(({ claim }) => not(claim))]);
  const answer = despite(rivals, walk.isValid, isTrue);
  if (answer.kind !== "none") return answer.kind;

  let enough = rivals.filter(({ claim }) => claim !== NEVER && answer.blamed.includes(not(claim)));
  for (const rival of enough.length > MAX_THINNED ? [] : enough.toReversed()) {
    const others = enough.filter((other) => other !== rival);
    if (despite(others, walk.isValid, isTrue).kind === "none") enough = others;
  }
  const rules = enough.flatMap(({ rule }) => rule ?? []);
  let cause: DeadRule["cause"] = rules.length > 0 ? "covered" : "base layer";
  if (enough.length === 0) cause = despite([], isTrue).kind === "none" ? "contradiction" : "schema";
  if (CAUSES.indexOf(cause) > CAUSES.indexOf(suspect.cause)) suspect.cause = cause;
  suspect.coveredBy = [...new Set([...suspect.coveredBy, ...rules])];

  if (suspect.decidesUnknowns) return "none";
  const namedFirst = earlier
    .filter(({ rule, layer }) => layer === step.layer && !isStricter(step.rule.action, rule.action))
    .map(({ verity }) => ({ claim: verity.isPossible }));
  suspect.decidesUnknowns = despite([...rivals, ...namedFirst], walk.isValid, isPossible).kind !== "none";
  return "none";
}

function isStricter(one: Action, other: Action): boolean {
  return one !== other && (one === "block" || other === "allow");
}

export function deadRuleWarning({ rule, cause, coveredBy, decidesUnknowns }: DeadRule): Diagnostic {
  const [first] = coveredBy;
  const several = coveredBy.length > 1;
  const [reason, help] = {
    "no tool": ["no tool has its name and class", "give the tool a manifest with that `class` under `tools`"],
    contradiction: ["its tests contradict each other", "all of a rule's tests must hold; for alternatives, use `any`"],
    schema: [
      "no call that fits the tool's schema passes its tests",
      "change the tests or the schema, or remove the rule",
    ],
    "base layer": ["a base layer allows none of its calls", "a layer can only tighten, unless it `overrides` a rule"],
    covered: [
      `${namedRules(coveredBy)} ${several ? "between them take" : "takes"} every call that it matches`,
      `move it ahead of \`${first?.id}\` (${first && placeOf(first.span)}), or remove it`,
    ],
  }[cause];
  const aside =
    decidesUnknowns && rule.action !== "allow"
      ? `; as it stands, it ${rule.action}s only calls that it cannot judge`
      : "";
  const verb = decidesUnknowns ? "can never match" : "can never decide";
  return {
    severity: "warning",
    span: rule.span,
    message: `rule \`${rule.id}\` ${verb}: ${reason}`,
    help: help + aside,
  };
}
