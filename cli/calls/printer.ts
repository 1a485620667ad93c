import type { Decision } from "../../runtime/decision.js";
import { ACTION_WIDTH, describeDecision } from "../support/decision-text.js";

/** These bound the cache, since a reason that quotes the call makes a new decision each time. */
const MAX_CACHED_LINES = 32 * 1024;
const MAX_CACHED_LINE_BYTES = 1024;

/** A line for each of some decisions. */
export interface Printout {
  bytes: Uint8Array<ArrayBuffer>;
  count: number;
  /** How many were not calls at all, and the index of the first of those. */
  unreadable: number;
  firstUnreadable: number;
}

/** Most decisions are objects that the policy shares between calls, so each is formatted once. */
export class DecisionPrinter {
  private readonly lines = new Map<Decision, Uint8Array>();

  constructor(private readonly asJson: boolean) {}

  print(decisions: Decision[]): Printout {
    const lines = decisions.map((decision) => this.lines.get(decision) ?? this.format(decision));
    const bytes = new Uint8Array(lines.reduce((total, line) => total + line.length, 0));
    let length = 0;
    for (const line of lines) {
      bytes.set(line, length);
      length += line.length;
    }
    const unreadable = decisions.filter(isUnreadable).length;
    const firstUnreadable = unreadable > 0 ? decisions.findIndex(isUnreadable) : -1;
    return { bytes, count: decisions.length, unreadable, firstUnreadable };
  }

  private format(decision: Decision): Uint8Array {
    const line = Buffer.from(`${this.asJson ? JSON.stringify(decision) : describeDecision(decision, ACTION_WIDTH)}\n`);
    if (this.lines.size < MAX_CACHED_LINES && line.length <= MAX_CACHED_LINE_BYTES) this.lines.set(decision, line);
    return line;
  }
}

function isUnreadable({ code }: Decision): boolean {
  return code === "invalid_call";
}
