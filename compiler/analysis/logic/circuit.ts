// Statements built from `and`, `or` and `not`. Equal statements are one literal, so what two policies have in common
// cancels out before any search.

import { type Literal, Search } from "./search.js";

/** Something that is true or false of a call. */
export type Claim = Literal;

export const ALWAYS: Claim = 0;
export const NEVER: Claim = 1;

export function not(claim: Claim): Claim {
  return claim ^ 1;
}

export class Circuit {
  readonly search = new Search();
  private readonly gates = new Map<string | number, Claim>();
  private readonly inputs = new Map<Claim, Claim[]>();
  private readonly named = new Map<string, Claim>();
  private readonly unexplained = new Set<Claim>();
  private readonly definitions = new Map<Claim, () => Claim>();

  constructor() {
    this.search.addClause([this.search.variable()]);
  }

  /** A claim about which nothing is known, the same for the same name. */
  free(name: string): Claim {
    const claim = this.named.get(name) ?? this.search.variable();
    this.named.set(name, claim);
    this.unexplained.add(claim);
    return claim;
  }

  isFree(claim: Claim): boolean {
    return this.unexplained.has(claim & ~1);
  }

  and(claims: Claim[]): Claim {
    const inputs = simplified(claims);
    if (inputs.length < 2) return inputs[0] ?? ALWAYS;
    const key = inputs.length === 2 ? pairNumber(inputs[0] as Claim, inputs[1] as Claim) : inputs.join();
    let gate = this.gates.get(key);
    if (gate === undefined) {
      gate = this.search.variable();
      for (const input of inputs) this.search.addClause([not(gate), input]);
      this.search.addClause([gate, ...inputs.map(not)]);
      this.gates.set(key, gate);
      this.inputs.set(gate, inputs);
    }
    return gate;
  }

  or(claims: Claim[]): Claim {
    return not(this.and(claims.map(not)));
  }

  /** A claim that is spelt out only once an example depends on it, as a schema may refer to itself without end. */
  deferred(name: string, definition: () => Claim): Claim {
    if (!this.named.has(name)) this.definitions.set(this.free(name), definition);
    return this.free(name);
  }

  /** Spells a claim out, if it was deferred until now. */
  expand(claim: Claim): boolean {
    const positive = claim & ~1;
    const definition = this.definitions.get(positive);
    if (!definition) return false;
    this.definitions.delete(positive);
    const meaning = definition();
    this.require([positive], meaning);
    this.require([meaning], positive);
    this.inputs.set(positive, [meaning]);
    return true;
  }

  /** The claims that together mean this one, if it is an `and`. */
  inputsOf(claim: Claim): Claim[] | undefined {
    return this.inputs.get(claim);
  }

  /** States that, for every call, the premises together imply the conclusion. */
  require(premises: Claim[], conclusion: Claim): void {
    this.search.addClause(simplified([...premises, not(conclusion)]).map(not));
  }
}

/** The inputs of an `and` in rising order, each once and without `ALWAYS`; or `NEVER` alone if they cannot all hold. */
function simplified(claims: Claim[]): Claim[] {
  const inputs: Claim[] = [];
  let isRising = true;
  for (const claim of claims) {
    if (claim === NEVER) return [NEVER];
    if (claim === ALWAYS) continue;
    isRising &&= (inputs.at(-1) ?? ALWAYS) < (claim & ~1);
    inputs.push(claim);
  }
  if (isRising) return inputs;
  inputs.sort((left, right) => left - right);
  if (inputs.some((claim, index) => inputs[index + 1] === not(claim))) return [NEVER];
  return inputs.filter((claim, index) => claim !== inputs[index + 1]);
}

/** A number of its own for each pair, and a small one, as those make the quickest keys. */
function pairNumber(lower: number, higher: number): number {
  return (higher * (higher + 1)) / 2 + lower;
}
