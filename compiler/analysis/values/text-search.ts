// Looks for a text that some patterns match and others do not, by walking all of their DFAs at once. It goes first
// where the fewest code points are left to read, so it visits every combination of states only if there is no such text.

import { SURROGATES_END, SURROGATES_START } from "../../automaton/code-points.js";
import type { Search } from "../logic/search.js";
import { MATCHED, type Recognizer } from "./recognizer.js";

export interface Demand {
  recognizer: Recognizer;
  matches: boolean;
}

export type TextResult = { kind: "found"; text: string } | { kind: "impossible" | "gave up" };

interface Place {
  states: number[];
  text: string;
  length: number;
}

const MAX_MOVES = 400_000;
const STEPS_A_MOVE = 8;
const READABLE = Array.from("xabcdefghijklmnopqrstuvwyz1234567890XABCDEFGHIJKLMNOPQRSTUVWYZ-_. ", (character) => {
  return character.charCodeAt(0);
}).concat(Array.from({ length: 94 }, (_, index) => 33 + index));

/** Its length, in code points, is from `least` to `most`. The work done is added to `effort`. */
export function findText(demands: Demand[], least: number, most: number, effort: Pick<Search, "steps">): TextResult {
  if (least > MAX_MOVES) return { kind: "gave up" };
  const letters = distinctLetters(demands);
  const byDistance: Place[][] = [];
  const shortest = new Map<string, number>();
  let nearest = 0;
  const reach = (states: number[], text: string, length: number): void => {
    let distance = Math.max(0, least - length);
    for (const [index, { recognizer, matches }] of demands.entries()) {
      const state = states[index] as number;
      const left = matches ? recognizer.distanceToMatch(state) : state === MATCHED ? Number.POSITIVE_INFINITY : 0;
      if (left === Number.POSITIVE_INFINITY || length + left > most) return;
      distance += left;
    }
    const key = `${Math.min(length, least)} ${states}`;
    const known = shortest.get(key);
    if (known !== undefined && (known <= length || most === Number.POSITIVE_INFINITY)) return;
    shortest.set(key, length);
    if (!byDistance[distance]?.push({ states, text, length })) byDistance[distance] = [{ states, text, length }];
    nearest = Math.min(nearest, distance);
  };

  reach(
    demands.map(({ recognizer }) => recognizer.enter(0)),
    "",
    0,
  );
  for (let moves = 0; moves < MAX_MOVES; moves += letters.length) {
    while (nearest < byDistance.length && !byDistance[nearest]?.length) nearest++;
    const place = byDistance[nearest]?.shift();
    if (!place) return { kind: "impossible" };
    const { states, text, length } = place;
    const isMet = ({ recognizer, matches }: Demand, index: number) =>
      recognizer.matchesAtEnd(states[index] as number) === matches;
    if (length >= least && demands.every(isMet)) return { kind: "found", text };
    effort.steps += letters.length * demands.length * STEPS_A_MOVE;
    for (const { letter, classes } of letters) {
      const next = demands.map(({ recognizer }, index) =>
        recognizer.step(states[index] as number, classes[index] as number),
      );
      reach(next, text + letter, length + 1);
    }
  }
  return { kind: "gave up" };
}

/** One letter for each way in which the DFAs can class a code point, the readable ones first. */
function distinctLetters(demands: Demand[]): { letter: string; classes: number[] }[] {
  const starts = demands.flatMap(({ recognizer }) => recognizer.runs.map(({ start }) => start));
  const letters = new Map<string, { letter: string; classes: number[] }>();
  for (const codePoint of new Set([...READABLE, ...starts, SURROGATES_END])) {
    if (codePoint >= SURROGATES_START && codePoint < SURROGATES_END) continue;
    const classes = demands.map(({ recognizer }) => recognizer.classOf(codePoint));
    if (!letters.has(`${classes}`)) letters.set(`${classes}`, { letter: String.fromCodePoint(codePoint), classes });
  }
  return [...letters.values()];
}
