// Values on the command line.

import { readDurationMs } from "../../compiler/check/values.js";
import type { YamlNode } from "../../compiler/parse/node.js";
import { UsageError } from "../support/failure.js";

export const DEFAULT_STATE = ".remit";

/** As a policy writes it: `30s`, `1h30m`. */
export function durationMs(text: string): number {
  const refuse = (_span: unknown, message: string, help?: string): never => {
    throw new UsageError(`${text}: ${message}`, help);
  };
  return readDurationMs({ kind: "text", value: text } as YamlNode, refuse) as number;
}

/** Gathers an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
