import { fstatSync } from "node:fs";
import type { Command } from "commander";
import { readCalls } from "../calls/input.js";
import type { CallSink } from "../calls/splitter.js";
import { errorColors } from "../support/color.js";
import { DecisionPrinter } from "../support/decision-printer.js";
import { ACTION_WIDTH, describeDecision } from "../support/decision-text.js";
import { examples } from "../support/examples.js";
import { openPolicy, POLICY_HELP } from "../support/policy-file.js";
import { withProgress } from "../support/progress.js";
import { counted, withCommas } from "../support/text.js";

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

async function evaluate(path: string, calls: string | undefined, options: { json?: boolean }): Promise<void> {
  const { policy } = await openPolicy(path);
  const printer = new DecisionPrinter(
    options.json ? JSON.stringify : (decision) => describeDecision(decision, ACTION_WIDTH),
  );
  const sink: CallSink = {
    onCall: (call) => printer.add([policy.evaluate(call)]),
    onLines: (lines) => printer.add(policy.evaluateLines(lines)),
  };
  const decideAll = (showProgress?: (label: string) => void): Promise<void> =>
    readCalls(calls, sink, () => {
      showProgress?.(`Decided ${counted(printer.count, "call")}`);
      return printer.flush();
    });
  // Decisions that go to the terminal, or down a pipe that may end there, are progress enough.
  await (isOutputToFile() ? withProgress("Deciding", decideAll) : decideAll());

  const { count, unreadable, firstUnreadable } = printer;
  if (unreadable > 0 && count > 1) {
    const share = `${withCommas(unreadable)} of ${counted(count, "call")} could not be read`;
    console.error(`${errorColors.yellow("warning")}: ${share}, starting with call ${withCommas(firstUnreadable)}`);
  }
}

function isOutputToFile(): boolean {
  return fstatSync(process.stdout.fd).isFile();
}
