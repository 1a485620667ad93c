// Fills in fields so that the simple comparisons in an `if` are likely to come out as a draft needs. Like the
// suggestions for text, these are guesses that only the kernel can confirm, and no proof rests on them.

import Big from "big.js";
import { Op } from "../../../assembly/layout/expression.js";
import { Kind } from "../../../assembly/layout/value.js";
import { CALL_ROOTS } from "../../expression/roots.js";
import type { Term } from "../../expression/term.js";
import { not } from "../logic/circuit.js";
import type { Draft } from "../logic/draft.js";
import type { Verity } from "../logic/verity.js";
import type { Json, JsonObject } from "./json.js";

export interface ExpressionClaim {
  term: Term;
  verity: Verity;
}

/** Changes `call`. Even variants only add fields, and odd ones also replace them. */
export function guessFields(call: JsonObject, claims: ExpressionClaim[], draft: Draft, variant: number): JsonObject {
  const guesser = new Guesser(call, variant % 2 === 1);
  for (const { term, verity } of claims) {
    if (draft.needs(verity.isTrue)) guesser.aim(term, true);
    else if (draft.needs(not(verity.isPossible))) guesser.aim(term, false);
    else if (variant > 1 && draft.needs(verity.isPossible)) guesser.aim(term, true);
    else if (variant > 1 && draft.needs(not(verity.isTrue))) guesser.aim(term, false);
  }
  return call;
}

class Guesser {
  /** The keys of the fields that earlier guesses rest on. */
  private readonly settled = new Set<string>();

  constructor(
    private readonly call: JsonObject,
    private readonly mayReplace: boolean,
  ) {}

  aim(term: Term, outcome: boolean): void {
    const { op, operands, detail } = term;
    const [left, right] = operands as [Term, Term];
    if (op === Op.Select) this.set(term, outcome);
    else if (op === Op.InTexts) this.set(left, outcome ? String([detail].flat()[0]) : "x");
    else if (op === (outcome ? Op.All : Op.Exists)) this.set(left, []);
    else if (op === Op.Equal) this.relate(left, right, "x", (other) => (outcome ? other : unlike(other)));
    else if (op === Op.Less || op === Op.LessOrEqual) {
      const gap = outcome === (op === Op.Less) ? (outcome ? 1 : -1) : 0;
      this.relate(left, right, new Big(1), (other, side) => (other instanceof Big ? other.plus(gap * side) : other));
    } else if (op === Op.In) {
      this.set(left, "x", false);
      this.set(right, outcome ? [this.get(left) ?? "x"] : []);
    }
  }

  /** Sets one side from the other. `side` is 1 when the right is being set, and -1 for the left. */
  private relate(left: Term, right: Term, start: Json, from: (other: Json, side: number) => Json): void {
    if (this.get(right) === undefined) this.set(left, start, false);
    const follow = (leader: Term, follower: Term, side: number, mayReplace: boolean) => {
      const json = this.get(leader);
      return json !== undefined && this.set(follower, from(json, side), mayReplace);
    };
    [false, this.mayReplace].some((may) => follow(left, right, 1, may) || follow(right, left, -1, may));
    this.settled.add(left.key).add(right.key);
  }

  private get(term: Term): Json | undefined {
    const { op, detail, operands } = term;
    if (op === Op.Number) return new Big(String(detail));
    if (op === Op.Text) return String(detail);
    if (op === Op.Constant) return detail === Kind.Null ? null : detail === Kind.True;
    if (op === Op.Add || op === Op.Subtract) {
      const [first, second] = operands.map((operand) => this.get(operand));
      return first instanceof Big && second instanceof Big
        ? first[op === Op.Add ? "plus" : "minus"](second)
        : undefined;
    }
    let json: Json | undefined = this.call;
    for (const key of pathOf(term) ?? [""]) json = json instanceof Map ? json.get(key) : undefined;
    return json;
  }

  private set(term: Term, json: Json, mayReplace = this.mayReplace): boolean {
    if ((term.op === Op.Add || term.op === Op.Subtract) && json instanceof Big) {
      const [first, second] = term.operands as [Term, Term];
      this.set(second, new Big(0), false);
      const offset = this.get(second);
      return offset instanceof Big && this.set(first, json[term.op === Op.Add ? "minus" : "plus"](offset), mayReplace);
    }
    const path = pathOf(term);
    const last = path?.pop();
    if (!path?.length || last === undefined) return false;
    let object = this.call;
    for (const key of path) {
      if (!object.has(key)) object.set(key, new Map());
      const next = object.get(key);
      if (!(next instanceof Map)) return false;
      object = next;
    }
    if (object.has(last) && (!mayReplace || this.settled.has(term.key))) return false;
    object.set(last, json);
    return true;
  }
}

function pathOf({ op, detail, operands }: Term): string[] | undefined {
  if (op === Op.History) return ["history", String(detail)];
  if (op === Op.Root) return Object.entries(CALL_ROOTS).flatMap(([name, root]) => (root === detail ? [name] : []));
  const owner = op === Op.Select && operands[0] ? pathOf(operands[0]) : undefined;
  return owner && [...owner, String(detail)];
}

function unlike(json: Json): Json {
  if (json instanceof Big) return json.plus(1);
  return typeof json === "boolean" ? !json : `other ${json}`;
}
