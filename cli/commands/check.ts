import type { Command } from "commander";
import { type Diagnostic, PolicyError } from "../../compiler/diagnostic.js";
import type { ToolChange } from "../../compiler/draft/compare.js";
import type { PolicyInfo } from "../../runtime/policy-info.js";
import { colors } from "../support/color.js";
import { diagnosticAsJson, printDiagnostics } from "../support/diagnostics.js";
import { examples } from "../support/examples.js";
import { markFailed } from "../support/failure.js";
import { print, printJson } from "../support/output.js";
import { openPolicy, POLICY_HELP } from "../support/policy-file.js";
import { counted } from "../support/text.js";
import { toolChanges } from "../support/tool-changes.js";
import { addToolSourceOptions, namesToolSource, type ToolSourceOptions } from "../support/tool-source.js";

interface Options extends ToolSourceOptions {
  json?: boolean;
  strict?: boolean;
}

interface Findings {
  /** A faulty policy has none. */
  info?: PolicyInfo;
  diagnostics: Diagnostic[];
  /** Set when the policy was compared with a tool server. */
  changes?: ToolChange[];
}

export function define(command: Command): void {
  addToolSourceOptions(command, "compare the manifests with")
    .argument("<policy>", POLICY_HELP)
    .option("--strict", "fail on warnings too")
    .option("--json", "print the findings as JSON")
    .addHelpText(
      "after",
      examples(
        "remit check policy.yaml",
        "remit check policy.yaml --strict --json",
        'remit check policy.yaml --mcp "node server.js"',
      ),
    )
    .action(check);
}

async function check(path: string, options: Options): Promise<void> {
  const { json, strict } = options;
  const { info, diagnostics, changes } = await examine(path, options);
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  const ok = errors === 0 && !(strict && warnings > 0);
  if (!ok) markFailed();
  if (json) return printJson({ ok, hash: info?.hash, diagnostics: diagnostics.map(diagnosticAsJson), changes });

  printDiagnostics(diagnostics);
  const counts = ok && info ? contentsOf(info) : [];
  if (errors > 0) counts.push(counted(errors, "error"));
  if (warnings > 0) counts.push(counted(warnings, "warning"));
  print(`${ok ? colors.green("ok") : colors.red("FAIL")} ${path}: ${counts.join(", ")}`);
}

async function examine(path: string, options: Options): Promise<Findings> {
  try {
    const opened = await openPolicy(path);
    const compared = namesToolSource(options) ? await toolChanges(path, opened, options) : undefined;
    return { info: opened.policy.info, diagnostics: compared?.diagnostics ?? [], changes: compared?.changes };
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
