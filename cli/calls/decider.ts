import type { Decision } from "../../runtime/decision.js";
import type { Policy } from "../../runtime/policy.js";
import { writeOutput } from "../support/output.js";
import type { DecisionPrinter, Printout } from "./printer.js";
import type { CallSink } from "./splitter.js";
import type { DecidingThread } from "./thread.js";

/** Printouts that may be left unwritten while threads work on earlier ones. */
const BACKLOG_FOR_EACH_THREAD = 16;

/** Decides calls, here or on a thread that has room, and writes the decisions in the order of the calls. */
export class Decider implements CallSink {
  count = 0;
  /** How many were not calls at all, and the position of the first, counted from 1. */
  unreadable = 0;
  firstUnreadable = 0;
  private unprinted: Decision[] = [];
  private readonly unwritten: (Printout | Promise<Printout>)[] = [];

  constructor(
    private readonly policy: Policy,
    private readonly printer: DecisionPrinter,
    private readonly threads: DecidingThread[],
  ) {}

  readonly onCall = (call: Uint8Array): void => {
    this.unprinted.push(this.policy.evaluate(call));
  };

  onLines(lines: Uint8Array): void {
    this.printSingleCalls();
    const thread = this.threads.find(({ hasRoom }) => hasRoom);
    this.unwritten.push(thread?.decide(lines) ?? this.printer.print(this.policy.evaluateLines(lines)));
  }

  /** Writes all but a backlog, which without threads is nothing. Gives false once the reader has left. */
  async flush(backlog = BACKLOG_FOR_EACH_THREAD * this.threads.length): Promise<boolean> {
    this.printSingleCalls();
    for (const pending of this.unwritten.splice(0, this.unwritten.length - backlog)) {
      const { bytes, count, unreadable, firstUnreadable } = await pending;
      if (unreadable > 0) this.firstUnreadable ||= this.count + firstUnreadable + 1;
      this.unreadable += unreadable;
      this.count += count;
      if (!(await writeOutput(bytes))) return false;
    }
    return true;
  }

  private printSingleCalls(): void {
    if (this.unprinted.length > 0) this.unwritten.push(this.printer.print(this.unprinted));
    this.unprinted = [];
  }
}
