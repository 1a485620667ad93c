// Results go to standard output. Errors, warnings and progress go to standard error.

import { Failure, reportFailure } from "./failure.js";

/** A reader such as `head` may leave early. The command still ends with the status that its work earned. */
export function tolerateClosedOutput(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    reportFailure(new Failure(`cannot write the output: ${error.message}`));
    process.exit();
  });
}

export function print(line = ""): void {
  process.stdout.write(`${line}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Writes part of a long output, at the reader's pace. Gives false once the reader has left. */
export function writeOutput(chunk: string | Uint8Array): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(chunk, (error) => resolve(!error)));
}
