// Splits Unicode into the classes that some sets can tell apart. `[a-z]` and `x` make three: `x`, the other
// letters, and everything else. So `\p{L}` costs a DFA one column, where its UTF-8 would cost hundreds of states.

import { type CodePoints, runs, UNICODE_END } from "./code-points.js";

export interface Alphabet {
  classCount: number;
  /** Runs of code points of one class, from 0 up. Classes are numbered as they first appear. */
  runs: { start: number; class: number }[];
  /** The classes of each set. */
  members: number[][];
}

export function buildAlphabet(sets: CodePoints[]): Alphabet {
  const edges = new Set([0]);
  for (const set of sets) for (const edge of set) edges.add(edge);
  edges.delete(UNICODE_END);
  const starts = Int32Array.from(edges).sort();
  const runAt = new Map(Array.from(starts, (start, run) => [start, run]));
  const holders = Array.from(starts, (): number[] => []);
  sets.forEach((set, index) => {
    for (const [start, end] of runs(set)) {
      const last = runAt.get(end) ?? starts.length;
      for (let run = runAt.get(start) as number; run < last; run++) holders[run]?.push(index);
    }
  });

  const classes = new Map<string, number>();
  const members = sets.map((): number[] => []);
  const classOf = (holding: number[]) => {
    const key = holding.join();
    if (!classes.has(key)) {
      for (const index of holding) members[index]?.push(classes.size);
      classes.set(key, classes.size);
    }
    return classes.get(key) as number;
  };
  const classified = holders.map((holding, run) => ({ start: starts[run] as number, class: classOf(holding) }));
  return { classCount: classes.size, runs: classified, members };
}
