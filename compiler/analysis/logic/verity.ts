// Three-valued logic, as two claims. These are the two bits that a table's cell has for each row.

import { Truth } from "../../../assembly/layout/value.js";
import { ALWAYS, type Circuit, type Claim, NEVER, not } from "./circuit.js";

export interface Verity {
  isTrue: Claim;
  /** True or unknown. */
  isPossible: Claim;
}

export function constant(truth: Truth): Verity {
  return { isTrue: truth === Truth.True ? ALWAYS : NEVER, isPossible: truth === Truth.False ? NEVER : ALWAYS };
}

export function certain(claim: Claim): Verity {
  return { isTrue: claim, isPossible: claim };
}

export function negate({ isTrue, isPossible }: Verity, negated = true): Verity {
  return negated ? { isTrue: not(isPossible), isPossible: not(isTrue) } : { isTrue, isPossible };
}

export function combine(circuit: Circuit, how: "and" | "or", parts: Verity[]): Verity {
  return {
    isTrue: circuit[how](parts.map(({ isTrue }) => isTrue)),
    isPossible: circuit[how](parts.map(({ isPossible }) => isPossible)),
  };
}

/** The outcome of the case that holds, or unknown if none does. No two cases may hold at once. */
export function byCase(circuit: Circuit, cases: [when: Claim, outcome: Verity][]): Verity {
  return {
    isTrue: circuit.or(cases.map(([when, { isTrue }]) => circuit.and([when, isTrue]))),
    isPossible: circuit.and(cases.map(([when, { isPossible }]) => circuit.or([not(when), isPossible]))),
  };
}

/** Any of the three, the same for the same name. */
export function freeVerity(circuit: Circuit, name: string): Verity {
  const isKnown = circuit.free(`known ${name}`);
  const answer = circuit.free(`answer ${name}`);
  return { isTrue: circuit.and([isKnown, answer]), isPossible: circuit.or([not(isKnown), answer]) };
}
