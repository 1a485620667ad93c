import type { Command } from "commander";
import { type Diagnostic, PolicyError } from "../../compiler/diagnostic.js";
import type { PolicyInfo } from "../../runtime/policy-info.js";
import { colors } from "../support/color.js";
import { diagnosticAsJson, printDiagnostics } from "../support/diagnostics.js";
import { examples } from "../support/examples.js";
import { markFailed } from "../support/failure.js";
import { print, printJson } from "../support/output.js";
import { openPolicy, POLICY_HELP } from "../support/policy-file.js";
import { counted } from "../support/text.js";

interface Options {
  json?: boolean;
  strict?: boolean;
}

interface Findings {
  /** A faulty policy has none. */
  info?: PolicyInfo;
  diagnostics: Diagnostic[];
}

export function define(command: Command): void {
  command
    .argument("<policy>", POLICY_HELP)
    .option("--strict", "fail on warnings too")
    .option("--json", "print the findings as JSON")
    .addHelpText("after", examples("remit check policy.yaml", "remit check policy.yaml --strict --json"))
    .action(check);
}

async function check(path: string, { json, strict }: Options): Promise<void> {
  const { info, diagnostics } = await examine(path);
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const ok = errors === 0 && !(strict && warnings > 0);
  if (!ok) markFailed();
  if (json) return printJson({ ok, hash: info?.hash, diagnostics: diagnostics.map(diagnosticAsJson) });

  printDiagnostics(diagnostics);
  const counts = ok && info ? contentsOf(info) : [];
  if (errors > 0) counts.push(counted(errors, "error"));
  if (warnings > 0) counts.push(counted(warnings, "warning"));
  print(`${ok ? colors.green("ok") : colors.red("FAIL")} ${path}: ${counts.join(", ")}`);
}

async function examine(path: string): Promise<Findings> {
  try {
    const { policy } = await openPolicy(path);
    return { info: policy.info, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return { diagnostics: error.diagnostics };
  }
}

function contentsOf({ rules, manifests, limits }: PolicyInfo): string[] {
  const counts = [counted(rules.length, "rule")];
  if (manifests.length > 0) counts.push(counted(manifests.length, "tool"));
  if (limits.length > 0) counts.push(counted(limits.length, "limit"));
  return counts;
}
