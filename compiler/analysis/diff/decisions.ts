// Finds the calls whose decisions differ: one for each tool and each pair of rules that decide it before and after.

import type { Action } from "../../../runtime/decision.js";
import type { Audience } from "../../tables/audience.js";
import type { Step, Walk } from "../claims/walk.js";
import type { Judgement } from "../judge.js";
import { ALWAYS, type Claim, not } from "../logic/circuit.js";
import { type Budget, CallSpace } from "../space.js";
import { asksAsMuch, describeTerms, termsOf } from "./approval.js";
import type { Change, Direction, Doubt } from "./change.js";
import { isInAudiences, type Pair, type Side } from "./pair.js";

export interface DecisionChanges {
  changes: Change[];
  doubts: Doubt[];
  /** Tools with more changes than are listed. */
  abridged: string[];
}

/** One way in which a decision can move. */
interface Move {
  direction: Direction;
  actions: Pair<Action>;
  claim: Claim;
}

/** What gives a call its action: a rule, or else the schema or the default block. */
interface Cause {
  claim: Claim;
  step?: Step;
}

const LOOSENINGS: Pair<Action>[] = [
  ["block", "allow"],
  ["escalate", "allow"],
  ["block", "escalate"],
];
const MAX_CHANGES_A_MOVE = 20;

export function compareTool(
  sides: Pair<Side>,
  audiences: Pair<Audience>,
  budget: Budget,
  found: DecisionChanges,
): void {
  const space = new CallSpace(budget);
  const { circuit } = space;
  const [before, after] = audiences.map(({ manifest }) => manifest);
  const [oldText, newText] = [before, after].map((tool, index) => {
    const { tools, info } = (sides[index] as Side).policy;
    return tool && info.manifests[tools.indexOf(tool)]?.argsSchema;
  });
  // One schema for both, so that what is left free in it cancels out.
  const schemas = [before?.schema, oldText === newText ? before?.schema : after?.schema];
  const walks = sides.map(({ walker }, index) =>
    walker.walk(space, audiences[index] as Audience, schemas[index]),
  ) as Pair<Walk>;
  const isTool = isInAudiences(space, sides, audiences);
  const tool = audiences[0].name ?? after?.name ?? before?.name ?? "*";

  for (const move of movesOf(space, sides, walks)) {
    const { direction, actions } = move;
    const causes = walks.map((walk, index) => causesOf(walk, actions[index] as Action));
    const claims = [isTool, move.claim];
    for (let count = 0; ; count++) {
      const next = space.allows(claims);
      if (next.kind === "none") break;
      if (next.kind === "undecided") {
        const rules = changedRules(walks).map(({ rule }) => rule.id);
        found.doubts.push({ direction, tool, rules, cause: "over budget" });
        break;
      }
      if (count === MAX_CHANGES_A_MOVE) {
        found.abridged.push(tool);
        break;
      }
      const chosen = causes.map((all) => {
        const first = all.findIndex(({ claim }) => next.draft.holds(claim));
        const { claim, step } = all[first] as Cause;
        return { step, claim: circuit.and([claim, ...all.slice(0, first).map((earlier) => not(earlier.claim))]) };
      });
      const isThisChange = circuit.and(chosen.map(({ claim }) => claim));
      const wishes = chosen.map(({ step }) => step?.verity.isTrue ?? ALWAYS);
      const answer = space.find([isTool, move.claim, isThisChange], wishes, (call) => {
        return confirm(move, sides, sides.map(({ judge }) => judge.judge(call)) as Pair<Judgement>);
      });
      if (answer.kind === "found") found.changes.push(answer.found);
      if (answer.kind === "undecided") {
        const steps = chosen.flatMap(({ step }) => step ?? []);
        const rules = [...new Set(steps.map(({ rule }) => rule.id))];
        found.doubts.push({ direction, tool, rules, cause: answer.draft ? "out of reach" : "over budget" });
      }
      claims.push(not(isThisChange));
    }
  }
}

function movesOf({ circuit }: CallSpace, sides: Pair<Side>, walks: Pair<Walk>): Move[] {
  const move = (direction: Direction, actions: Pair<Action>, also = ALWAYS): Move => {
    const claim = circuit.and([walks[0].decides[actions[0]], walks[1].decides[actions[1]], also]);
    return { direction, actions, claim };
  };
  const [oldAsks = [], newAsks = []] = walks.map(({ steps }, index) => {
    const byTerms = new Map<string, Step[]>();
    const termsFor = ({ info }: Step) => termsOf(info, (sides[index] as Side).policy);
    for (const step of steps.filter(({ rule }) => rule.action === "escalate")) {
      const key = JSON.stringify(termsFor(step));
      if (!byTerms.get(key)?.push(step)) byTerms.set(key, [step]);
    }
    return Array.from(byTerms.values(), (alike) => {
      return { terms: termsFor(alike[0] as Step), applies: circuit.or(alike.map(({ applies }) => applies)) };
    });
  });
  const isUnmatched = (asks: typeof oldAsks, others: typeof oldAsks): Claim =>
    circuit.or(
      asks.map(({ terms, applies }) => {
        const asMuch = others.filter((other) => asksAsMuch(other.terms, terms));
        return circuit.and([applies, ...asMuch.map((other) => not(other.applies))]);
      }),
    );
  return [
    ...LOOSENINGS.map((actions) => move("looser", actions)),
    move("looser", ["escalate", "escalate"], isUnmatched(oldAsks, newAsks)),
    ...LOOSENINGS.map(([strict, lenient]) => move("stricter", [lenient, strict])),
    move("stricter", ["escalate", "escalate"], isUnmatched(newAsks, oldAsks)),
  ];
}

/** In the order in which a decision would name them. */
function causesOf({ steps, isValid }: Walk, action: Action): Cause[] {
  const rules = steps.filter(({ rule }) => rule.action === action).map((step) => ({ step, claim: step.applies }));
  return [{ claim: not(isValid) }, ...rules, { claim: ALWAYS }];
}

function confirm({ direction, actions }: Move, sides: Pair<Side>, judgements: Pair<Judgement>): Change | undefined {
  const [{ call, decision: before }, { decision: after }] = judgements;
  if (before.action !== actions[0] || after.action !== actions[1]) return undefined;
  if (before.action !== after.action) return { direction, call, before, after };
  const [oldTerms = [], newTerms = []] = judgements.map(({ escalations }, index) =>
    escalations.map((info) => termsOf(info, (sides[index] as Side).policy)),
  );
  const [stricter, looser] = direction === "looser" ? [oldTerms, newTerms] : [newTerms, oldTerms];
  if (stricter.every((terms) => looser.some((other) => asksAsMuch(other, terms)))) return undefined;
  return { direction, call, before, after, note: `${describeTerms(oldTerms)} → ${describeTerms(newTerms)}` };
}

/** The rules that only one side has, or all of them if they have only moved. */
function changedRules([before, after]: Pair<Walk>): Step[] {
  const hashes = [before, after].map(({ steps }) => new Set(steps.map(({ info }) => info.hash)));
  const changed = [...before.steps, ...after.steps].filter(({ info }) => !hashes.every((all) => all.has(info.hash)));
  return changed.length > 0 ? changed : after.steps;
}
