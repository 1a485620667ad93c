import type { Decision } from "../../runtime/decision.js";
import { writeOutput } from "./output.js";

/** Bounds the cache, since a reason that quotes the call makes a new decision each time. */
const MAX_CACHED = 32 * 1024;

/** Prints decisions in batches. Most are objects that the policy shares between calls, so each is formatted once. */
export class DecisionPrinter {
  count = 0;
  /** How many were not calls at all, and the position of the first, counted from 1. */
  unreadable = 0;
  firstUnreadable = 0;
  private readonly lines = new Map<Decision, Uint8Array>();
  private batch = Buffer.allocUnsafe(64 * 1024);
  private length = 0;

  constructor(private readonly format: (decision: Decision) => string) {}

  add(decisions: Decision[]): void {
    for (const decision of decisions) {
      const line = this.lines.get(decision) ?? this.formatLine(decision);
      const end = this.length + line.length;
      if (end > this.batch.length) this.batch = Buffer.concat([this.batch], 2 * end);
      this.batch.set(line, this.length);
      this.length = end;
      this.count++;
      if (decision.code === "invalid_call" && this.unreadable++ === 0) this.firstUnreadable = this.count;
    }
  }

  /** Writes the batch. Nothing may be added until this settles. Gives false once the reader has left. */
  async flush(): Promise<boolean> {
    const batch = this.batch.subarray(0, this.length);
    this.length = 0;
    return batch.length === 0 || writeOutput(batch);
  }

  private formatLine(decision: Decision): Uint8Array {
    const line = Buffer.from(`${this.format(decision)}\n`);
    if (this.lines.size < MAX_CACHED && line.length <= 1024) this.lines.set(decision, line);
    return line;
  }
}
