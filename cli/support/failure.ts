import { getSystemErrorMap } from "node:util";
import { PolicyError } from "../../compiler/diagnostic.js";
import { errorColors } from "./color.js";
import { printDiagnostics } from "./diagnostics.js";
import { counted } from "./text.js";

export const ExitStatus = {
  /** The command did its job, whatever it decided. */
  done: 0,
  /** A faulty policy, a failed test or a failed check. */
  failed: 1,
  /** The command line is wrong, or names a file that cannot be used. */
  usage: 2,
} as const;

/** Ends a command with a message for its user, and no stack trace. */
export class Failure extends Error {
  readonly status: number = ExitStatus.failed;

  constructor(
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

export class UsageError extends Failure {
  override readonly status = ExitStatus.usage;
}

/** Sets the exit status of a command that has already said what failed. */
export function markFailed(): void {
  process.exitCode = ExitStatus.failed;
}

/** Prints what ended a command, and sets the exit status. */
export function reportFailure(error: unknown): void {
  if (error instanceof PolicyError) printDiagnostics(error.diagnostics);
  const { message, help, status } = asFailure(error);
  console.error(`${errorColors.red("error")}: ${message}`);
  if (help) console.error(`  ${errorColors.cyan("help")}: ${help}`);
  if (process.env.REMIT_DEBUG) console.error(error);
  process.exitCode = status;
}

function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof PolicyError)
    return new Failure(`the policy has ${counted(error.diagnostics.length, "mistake")}`);
  if (!(error instanceof Error)) return new Failure(String(error));
  const { errno, path } = error as NodeJS.ErrnoException;
  const cause = errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
  return cause && path ? new UsageError(`${path}: ${cause}`) : new Failure(error.message);
}
