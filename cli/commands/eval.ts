import { fstatSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { Decider } from "../calls/decider.js";
import { inputFileBytes, readCalls } from "../calls/input.js";
import { DecisionPrinter } from "../calls/printer.js";
import type { DecidingThread } from "../calls/thread.js";
import { colors, errorColors } from "../support/color.js";
import { examples } from "../support/examples.js";
import { type OpenedPolicy, openPolicy, POLICY_HELP } from "../support/policy-file.js";
import { withProgress } from "../support/progress.js";
import { counted, withCommas } from "../support/text.js";

/** A thread takes about as long to start as this much takes to decide. */
const BYTES_FOR_EACH_THREAD = 16 * 1024 * 1024;
/** With more, reading and writing on the main thread would hold them up. */
const MAX_THREADS = 3;

export function define(command: Command): void {
  command
    .argument("<policy>", POLICY_HELP)
    .argument(
      "[calls]",
      "a file with one JSON call, a list or JSON Lines; or the JSON itself (default: standard input)",
    )
    .option("--json", "print each decision as a line of JSON")
    .addHelpText(
      "after",
      examples(
        `remit eval policy.yaml '{"tool": "get_order", "args": {"order_id": "A-1"}}'`,
        "remit eval policy.wasm calls.jsonl --json > decisions.jsonl",
      ),
    )
    .action(evaluate);
}

async function evaluate(path: string, calls: string | undefined, { json = false }: { json?: boolean }): Promise<void> {
  const opened = await openPolicy(path);
  const threads = await startThreads(opened, inputFileBytes(calls), json);
  const decider = new Decider(opened.policy, new DecisionPrinter(json), threads);
  const decideAll = async (showProgress?: (label: string) => void): Promise<void> => {
    await readCalls(calls, decider, () => {
      showProgress?.(`Decided ${counted(decider.count, "call")}`);
      return decider.flush();
    });
    await decider.flush(0);
  };
  try {
    // Decisions that go to the terminal, or down a pipe that may end there, are progress enough.
    await (fstatSync(process.stdout.fd).isFile() ? withProgress("Deciding", decideAll) : decideAll());
  } finally {
    for (const thread of threads) thread.stop();
  }
  warnOfUnreadable(decider);
}

async function startThreads(
  { policy, module }: OpenedPolicy,
  bytes: number,
  asJson: boolean,
): Promise<DecidingThread[]> {
  const length = Math.min(Math.floor(bytes / BYTES_FOR_EACH_THREAD), availableParallelism() - 1, MAX_THREADS);
  // A thread cannot see the terminal, which is slower than one core anyway.
  if (length === 0 || colors.enabled()) return [];
  const { DecidingThread } = await import("../calls/thread.js");
  return Array.from({ length }, () => new DecidingThread({ module, image: policy.image(), asJson }));
}

function warnOfUnreadable({ count, unreadable, firstUnreadable }: Decider): void {
  if (unreadable === 0 || count === 1) return;
  const share = `${withCommas(unreadable)} of ${counted(count, "call")} could not be read`;
  console.error(`${errorColors.yellow("warning")}: ${share}, starting with call ${withCommas(firstUnreadable)}`);
}
