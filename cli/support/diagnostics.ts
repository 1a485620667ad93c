import { relative } from "node:path";
import { type Diagnostic, locate, renderDiagnostics } from "../../compiler/diagnostic.js";
import { errorColors } from "./color.js";
import { print } from "./output.js";

export function printDiagnostics(diagnostics: Diagnostic[]): void {
  if (diagnostics.length > 0) console.error(`${renderDiagnostics(diagnostics, { colour: errorColors.enabled() })}\n`);
}

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function printAnnotations(diagnostics: Diagnostic[]): void {
  for (const { severity, span, message, help } of diagnostics) {
    const { file, line, column } = locate(span);
    const path = relative(process.env.GITHUB_WORKSPACE ?? ".", file).replace(/[%\r\n:,]/g, encodeURIComponent);
    const text = (help ? `${message}\nhelp: ${help}` : message).replace(/[%\r\n]/g, encodeURIComponent);
    print(`::${severity} file=${path},line=${line},col=${column}::${text}`);
  }
}

/** A diagnostic for `--json`. */
export function diagnosticAsJson({ severity, span, message, help }: Diagnostic): object {
  return { severity, ...locate(span), message, help };
}
