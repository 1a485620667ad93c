// Claims about one number: where it stands among the bounds that tests compare it with, and what it is a multiple of.

import Big from "big.js";
import type { Decimal } from "../../model.js";
import { compareDecimals } from "../../tables/cells.js";
import { ALWAYS, type Circuit, type Claim, not } from "../logic/circuit.js";
import type { Draft } from "../logic/draft.js";

interface Cut {
  at: Decimal;
  below: Claim;
  atMost: Claim;
}

interface End {
  at: Big;
  isIncluded: boolean;
  claim: Claim;
}

/** The whole numbers from `least` to `most`, and the claims that say so. */
export interface Counts {
  least: number;
  most: number;
  claims: [least: Claim, most: Claim];
}

const ONE = new Big(1);
/** How many evenly spaced numbers are tried, where a number must not be a multiple of something. */
const MAX_TRIES = 32;

export class NumberLine {
  /** In rising order. */
  private readonly cuts: Cut[] = [];
  private readonly multiples = new Map<string, Claim>();

  constructor(private readonly circuit: Circuit) {}

  below(bound: Decimal): Claim {
    return this.cut(bound).below;
  }

  atMost(bound: Decimal): Claim {
    return this.cut(bound).atMost;
  }

  multipleOf(step: Decimal): Claim {
    const key = new Big(step).toString();
    if (!this.multiples.has(key)) this.multiples.set(key, this.circuit.search.variable());
    return this.multiples.get(key) as Claim;
  }

  /** A number that bears the draft out, as close to a bound and as round as may be. */
  choose(draft: Draft): Big {
    const { lower, upper } = this.ends(draft);
    const steps = [...this.multiples].filter(([, claim]) => draft.needs(claim));
    const avoided = [...this.multiples].filter(([, claim]) => draft.needs(not(claim)));
    const isInside = (number: Big) =>
      (!lower || number.cmp(lower.at) >= (lower.isIncluded ? 0 : 1)) &&
      (!upper || number.cmp(upper.at) <= (upper.isIncluded ? 0 : -1));
    const fits = (number: Big) =>
      isInside(number) &&
      steps.every(([step]) => number.mod(step).eq(0)) &&
      avoided.every(([step]) => !number.mod(step).eq(0));

    const common = steps.length > 0 ? steps.map(([step]) => new Big(step)).reduce(leastCommonMultiple) : undefined;
    const width = lower && upper?.at.minus(lower.at);
    const finest = Math.min(0, width?.e ?? 0, ...avoided.map(([step]) => new Big(step).e)) - 1;
    const spacings = common ? [common] : [0, finest + 1, finest].map((exponent) => new Big(`1e${exponent}`));
    const edge = [lower, upper].find((end) => end?.isIncluded && fits(end.at));
    if (fits(ONE)) return ONE;
    if (edge) return edge.at;
    let isExhausted = width?.eq(0) === true;
    for (const spacing of spacings) {
      const start = (lower ?? upper)?.at ?? ONE;
      const step = upper && !lower ? spacing.neg() : spacing;
      let number = start.minus(start.mod(spacing));
      for (let tries = 0; tries < MAX_TRIES; tries++, number = number.plus(step)) if (fits(number)) return number;
      isExhausted ||= common !== undefined && width !== undefined && !isInside(number);
    }
    const reasons = [...steps.map(([, claim]) => claim), ...avoided.map(([, claim]) => not(claim))];
    if (common && avoided.some(([step]) => common.mod(step).eq(0))) draft.ruleOut(reasons);
    else if (isExhausted && lower && upper) draft.ruleOut([...reasons, lower.claim, upper.claim]);
    return ONE;
  }

  /** For a line that is a length. Undefined, with the draft ruled out, if no length bears it out. */
  counts(draft: Draft): Counts | undefined {
    const { lower, upper } = this.ends(draft);
    const isEdge = ({ at, isIncluded }: End) => isIncluded || !at.mod(1).eq(0);
    const least = lower ? Math.max(0, Math.ceil(Number(lower.at)) + (isEdge(lower) ? 0 : 1)) : 0;
    const most = upper ? Math.floor(Number(upper.at)) - (isEdge(upper) ? 0 : 1) : Number.POSITIVE_INFINITY;
    const claims: Counts["claims"] = [lower?.claim ?? ALWAYS, upper?.claim ?? ALWAYS];
    if (least <= most) return { least, most, claims };
    draft.ruleOut(claims);
    return undefined;
  }

  private ends(draft: Draft): { lower?: End; upper?: End } {
    const first = this.cuts.find(({ below, atMost }) => draft.needs(below) || draft.needs(atMost));
    const last = this.cuts.findLast(({ below, atMost }) => draft.needs(not(below)) || draft.needs(not(atMost)));
    const end = ({ at }: Cut, strict: Claim, inclusive: Claim): End => {
      const isIncluded = !draft.needs(strict);
      return { at: new Big(at), isIncluded, claim: isIncluded ? inclusive : strict };
    };
    return {
      lower: last && end(last, not(last.atMost), not(last.below)),
      upper: first && end(first, first.below, first.atMost),
    };
  }

  private cut(at: Decimal): Cut {
    const { circuit, cuts } = this;
    let low = 0;
    for (let high = cuts.length; low < high; ) {
      const middle = (low + high) >> 1;
      const cut = cuts[middle] as Cut;
      const order = cut.at === at ? 0 : compareDecimals(cut.at, at);
      if (order === 0) return cut;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    const cut = { at, below: circuit.search.variable(), atMost: circuit.search.variable() };
    const [before, after] = [cuts[low - 1], cuts[low]];
    circuit.require([cut.below], cut.atMost);
    if (before) circuit.require([before.atMost], cut.below);
    if (after) circuit.require([cut.atMost], after.below);
    cuts.splice(low, 0, cut);
    return cut;
  }
}

function leastCommonMultiple(left: Big, right: Big): Big {
  let [divisor, rest] = [left, right];
  while (!rest.eq(0)) [divisor, rest] = [rest, divisor.mod(rest)];
  return left.times(right.div(divisor));
}
