import type { Alphabet } from "../../automaton/alphabet.js";
import type { DfaState } from "../../automaton/dfa.js";
import { buildAutomata } from "../../automaton/index.js";
import type { TextPattern } from "../../model.js";

/** The state once the pattern has matched, whatever follows. */
export const MATCHED = -1;

const recognizers = new WeakMap<DfaState[], Recognizer>();

/** Undefined for a pattern whose DFA is too large. */
export function recognizerOf(pattern: TextPattern): Recognizer | undefined {
  const automaton = buildAutomata([[pattern]])[0]?.automaton;
  if (!automaton?.dfa) return undefined;
  const recognizer = recognizers.get(automaton.dfa) ?? new Recognizer(automaton.dfa, automaton.nfa.alphabet.runs);
  recognizers.set(automaton.dfa, recognizer);
  return recognizer;
}

/** One pattern's DFA, as the compiler builds it for the kernel. */
export class Recognizer {
  private distances: number[] | undefined;

  constructor(
    private readonly dfa: DfaState[],
    readonly runs: Alphabet["runs"],
  ) {}

  classOf(codePoint: number): number {
    let run = 0;
    for (let left = this.runs.length; left > 1; left -= left >> 1) {
      if ((this.runs[run + (left >> 1)]?.start as number) <= codePoint) run += left >> 1;
    }
    return this.runs[run]?.class as number;
  }

  enter(state: number): number {
    return this.dfa[state]?.matched ? MATCHED : state;
  }

  step(state: number, classRead: number): number {
    return state === MATCHED ? MATCHED : this.enter(this.dfa[state]?.next[classRead] as number);
  }

  matchesAtEnd(state: number): boolean {
    return state === MATCHED || this.dfa[state]?.matchedAtEnd !== 0n;
  }

  matches(text: string): boolean {
    let state = this.enter(0);
    for (const letter of text) state = this.step(state, this.classOf(letter.codePointAt(0) as number));
    return this.matchesAtEnd(state);
  }

  /** The fewest code points that lead to a match. */
  distanceToMatch(state: number): number {
    this.distances ??= this.measureDistances();
    return state === MATCHED ? 0 : (this.distances[state] ?? Number.POSITIVE_INFINITY);
  }

  private measureDistances(): number[] {
    const sources = this.dfa.map(() => new Set<number>());
    const distances: number[] = [];
    const reached: number[] = [];
    for (const [state, { next, matched, matchedAtEnd }] of this.dfa.entries()) {
      for (const target of next) sources[target]?.add(state);
      if (!matched && !matchedAtEnd) continue;
      distances[state] = 0;
      reached.push(state);
    }
    for (const state of reached) {
      for (const source of sources[state] ?? []) {
        if (distances[source] !== undefined) continue;
        distances[source] = (distances[state] as number) + 1;
        reached.push(source);
      }
    }
    return distances;
  }
}
