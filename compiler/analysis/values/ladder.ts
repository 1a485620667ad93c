import type { Circuit, Claim } from "../logic/circuit.js";

export interface Rung<Point> {
  point: Point;
  claim: Claim;
}

/** Claims that one value comes before each of some points. Each implies the next, so a search knows how they relate. */
export class Ladder<Point> {
  /** In rising order. */
  readonly rungs: Rung<Point>[] = [];

  constructor(
    private readonly circuit: Circuit,
    private readonly compare: (left: Point, right: Point) => number,
  ) {}

  before(point: Point): Claim {
    const { circuit, rungs } = this;
    let low = 0;
    for (let high = rungs.length; low < high; ) {
      const middle = (low + high) >> 1;
      const rung = rungs[middle] as Rung<Point>;
      const order = this.compare(rung.point, point);
      if (order === 0) return rung.claim;
      if (order < 0) low = middle + 1;
      else high = middle;
    }
    const claim = circuit.search.variable();
    const [lower, higher] = [rungs[low - 1], rungs[low]];
    if (lower) circuit.require([lower.claim], claim);
    if (higher) circuit.require([claim], higher.claim);
    rungs.splice(low, 0, { point, claim });
    return claim;
  }
}
