// Spells a DFA's moves out byte by byte. The kernel otherwise has to decode each code point whose lead byte does not
// settle its class, which for Cyrillic words in Cyrillic text is ten times slower. The price is a state for each
// half-read code point, so it is paid only for patterns that name such letters, and only within a budget.

import type { Alphabet } from "./alphabet.js";
import { ASCII_END, SPACES, UNICODE_END, union, WORD, withOtherCases } from "./code-points.js";
import type { DfaState } from "./dfa.js";

export interface ByteDfa {
  /** For each byte, its place in a state's `next`. */
  symbols: number[];
  states: DfaState[];
}

export const FIRST_LEAD_BYTE = 0xc2;
export const LAST_LEAD_BYTE = 0xf4;
const CONTINUATIONS = 64;
const MAX_STATES = 32_000;
const MAX_CELLS = 250_000;
/** States times forks, which bounds the time taken. */
const MAX_WORK = 50_000;
/** What `.`, `\s` and `ignoreCase` bring into a pattern that is written in ASCII. */
const INCIDENTAL_EDGES = new Set(union([SPACES, withOtherCases(WORD)]));

/** A class, or what each continuation byte leads to. */
type Decoding = number | Decoding[];

export function spellInBytes(alphabet: Alphabet, dfa: DfaState[]): ByteDfa | undefined {
  if (alphabet.runs.every(({ start }) => start <= ASCII_END || INCIDENTAL_EDGES.has(start))) return undefined;
  const { byFirstByte, forks } = decodings(alphabet);
  if (forks.length * dfa.length > MAX_WORK) return undefined;

  const firsts = [...new Set(byFirstByte)];
  const behaviours = Array.from({ length: CONTINUATIONS }, (_, low) => {
    return forks.map((fork) => fork.indexOf(fork[low] as Decoding)).join();
  });
  const distinct = [...new Set(behaviours)];
  const lows = distinct.map((behaviour) => behaviours.indexOf(behaviour));
  const symbols = byFirstByte.map((decoding) => firsts.indexOf(decoding));
  symbols.splice(ASCII_END, CONTINUATIONS, ...behaviours.map((one) => firsts.length + distinct.indexOf(one)));

  const halfRead: DfaState[] = [];
  const ids = new Map<string, number>();
  const target = (state: DfaState, decoding: Decoding): number => {
    if (typeof decoding === "number") return state.next[decoding] as number;
    const targets = lows.map((low) => target(state, decoding[low] as Decoding));
    const [first = 0] = targets;
    if (first < dfa.length && targets.every((other) => other === first)) return first;
    const key = targets.join();
    if (!ids.has(key)) {
      ids.set(key, dfa.length + halfRead.length);
      // A first byte comes here only in a lane that began with a wrong guess, so any state will do.
      halfRead.push({ next: [...firsts.map(() => 0), ...targets], matched: 0n, matchedAtEnd: 0n, dead: false });
    }
    return ids.get(key) as number;
  };
  const whole = dfa.map((state, id) => {
    return { ...state, next: [...firsts.map((decoding) => target(state, decoding)), ...lows.map(() => id)] };
  });
  const states = [...whole, ...halfRead];
  const fits = states.length <= MAX_STATES && states.length * (firsts.length + lows.length) <= MAX_CELLS;
  return fits ? { symbols, states } : undefined;
}

/** Equal forks are the same object. */
function decodings({ runs }: Alphabet): { byFirstByte: Decoding[]; forks: Decoding[][] } {
  const forks = new Map<string, Decoding[]>();
  const keys = new Map<Decoding, string>();
  let run = 0;
  const decode = (start: number, size: number): Decoding => {
    while ((runs[run]?.start as number) > start) run--;
    while ((runs[run + 1]?.start ?? Number.POSITIVE_INFINITY) <= start) run++;
    const end = runs[run + 1]?.start ?? UNICODE_END;
    if (end >= Math.min(start + size, UNICODE_END)) return runs[run]?.class as number;
    const step = size / CONTINUATIONS;
    const fork = Array.from({ length: CONTINUATIONS }, (_, low) => decode(start + low * step, step));
    const key = fork.map((next) => keys.get(next) ?? next).join();
    if (!forks.has(key)) keys.set(fork, `fork ${forks.set(key, fork).size}`);
    return forks.get(key) as Decoding[];
  };
  const byFirstByte = Array.from({ length: 256 }, (_, byte) => {
    if (byte < ASCII_END) return decode(byte, 1);
    if (byte < FIRST_LEAD_BYTE || byte > LAST_LEAD_BYTE) return 0;
    const following = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    const size = CONTINUATIONS ** following;
    return decode((byte & (0x3f >> following)) * size, size);
  });
  return { byFirstByte, forks: [...forks.values()] };
}
