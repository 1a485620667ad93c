// Decides JSON Lines. Many lines are copied into the module at once, and the kernel finds where each ends.

import { STANDING_INPUT_BYTES } from "../assembly/layout/abi.js";
import type { Decision } from "./decision.js";
import type { Instance } from "./instance.js";

const LINE_FEED = 0x0a;
const BLANKS = [0x20, 0x09, 0x0d];

/** `failure` gives the decision for a line that traps, after which `current` gives a fresh instance. */
export function decideLines(
  text: Uint8Array,
  current: () => Instance,
  failure: (error: unknown) => Decision,
): Decision[] {
  const decisions: Decision[] = [];
  for (let batchStart = 0; batchStart < text.length; ) {
    const batch = text.subarray(batchStart, batchEnd(text, batchStart));
    let end = batch.length;
    try {
      const instance = current();
      const { exports } = instance.kernel;
      const length = instance.kernel.write(batch);
      for (let start = 0; start < length; start = end + 1) {
        end = exports.line_end(start, length);
        if (!isBlank(batch, start, end)) decisions.push(instance.decision(exports.decide_line(start, end, length)));
      }
      end = length;
    } catch (error) {
      decisions.push(failure(error));
    }
    batchStart += end + 1;
  }
  return decisions;
}

/** After as many lines as fit the standing input, or after one that does not. */
function batchEnd(text: Uint8Array, start: number): number {
  const lastThatFits = text.lastIndexOf(LINE_FEED, start + STANDING_INPUT_BYTES);
  const end = lastThatFits >= start ? lastThatFits : text.indexOf(LINE_FEED, start);
  return end < 0 ? text.length : end;
}

function isBlank(text: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (!BLANKS.includes(text[at] as number)) return false;
  return true;
}
