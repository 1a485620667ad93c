// Runs a DFA over long text. Each step waits for the load of the step before, which leaves the processor mostly idle,
// so four stretches of the text are read side by side.
//
// Only the first lane knows its true state. The others start from that state too, a little before their stretch, and
// by the time they reach it have nearly always fallen into step. A lane counts only if the one before it ends in the
// very state that it had there. Otherwise its stretch is read again, so a bad guess costs time and nothing else.

import { AutomatonRecord } from "../layout/automaton";
import { Automaton } from "./automaton";

const LANE_COUNT = 4;
const RUN_UP_BYTES = 12;
const LANE_BYTES = 244;
export const ROUND_BYTES = LANE_COUNT * LANE_BYTES + RUN_UP_BYTES;

@unmanaged
export class Lane {
  matched: u64;
  state: u32;
  /** The state at the end of the run-up. */
  guess: u32;

  @inline static at(index: i32): Lane {
    return changetype<Lane>(LANES + index * offsetof<Lane>());
  }
}

const LANES = memory.data(LANE_COUNT * 16, 8);
/** The address of each byte's column. At a fixed place, it saves the inner loop three registers and a multiplication. */
const COLUMN_STARTS = memory.data(256 * 4, 4);

/** Takes lane 0 from `at` until it is finished or near `end`, and returns how far it got. */
export function runInLanes(automaton: Automaton, at: usize, end: usize): usize {
  const columns = automaton.link(AutomatonRecord.ByteColumns);
  for (let byte = 0; byte < 256; byte++) {
    store<u32>(byte << 2, automaton.columnStart(load<u8>(columns + byte)), COLUMN_STARTS);
  }
  const first = Lane.at(0);
  while (at + ROUND_BYTES <= end && !automaton.isFinished(first.state, first.matched)) {
    for (let index = 1; index < LANE_COUNT; index++) Lane.at(index).state = first.state;
    advance(automaton, at, at + RUN_UP_BYTES);
    for (let index = 1; index < LANE_COUNT; index++) {
      const lane = Lane.at(index);
      lane.guess = lane.state;
      lane.matched = 0;
    }
    at += RUN_UP_BYTES;
    advance(automaton, at, at + LANE_BYTES);
    at += LANE_BYTES;
    for (let index = 1; index < LANE_COUNT && Lane.at(index).guess === first.state; index++) {
      first.state = Lane.at(index).state;
      first.matched |= Lane.at(index).matched;
      at += LANE_BYTES;
    }
  }
  return at;
}

/** Moves every lane along, the first of them from `at` to `stop`. */
function advance(automaton: Automaton, at: usize, stop: usize): void {
  while (true) {
    at = advanceUntilNotable(automaton.word(AutomatonRecord.FirstNotable), at, stop);
    if (at === stop) return;
    for (let index = 0; index < LANE_COUNT; index++) {
      const lane = Lane.at(index);
      const state = u32(load<u16>(automaton.columnStart(automaton.columnAt(at + index * LANE_BYTES)) + lane.state));
      lane.state = state;
      lane.matched |= automaton.matchedIn(state);
    }
    at++;
  }
}

/** Stops short of a step that takes any lane to a notable state. It calls nothing, so the states stay in registers. */
function advanceUntilNotable(firstNotable: u32, at: usize, stop: usize): usize {
  let state0 = Lane.at(0).state;
  let state1 = Lane.at(1).state;
  let state2 = Lane.at(2).state;
  let state3 = Lane.at(3).state;
  for (; at < stop; at++) {
    const next0 = Step.from(state0, load<u8>(at));
    const next1 = Step.from(state1, load<u8>(at, LANE_BYTES));
    const next2 = Step.from(state2, load<u8>(at, LANE_BYTES * 2));
    const next3 = Step.from(state3, load<u8>(at, LANE_BYTES * 3));
    if (next0 >= firstNotable) break;
    if (next1 >= firstNotable) break;
    if (next2 >= firstNotable) break;
    if (next3 >= firstNotable) break;
    state0 = next0;
    state1 = next1;
    state2 = next2;
    state3 = next3;
  }
  Lane.at(0).state = state0;
  Lane.at(1).state = state1;
  Lane.at(2).state = state2;
  Lane.at(3).state = state3;
  return at;
}

class Step {
  @inline static from(state: u32, byte: u32): u32 {
    return load<u16>(load<u32>(byte << 2, COLUMN_STARTS) + state);
  }
}
