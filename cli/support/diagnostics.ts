import { type Diagnostic, locate, renderDiagnostics } from "../../compiler/diagnostic.js";
import { errorColors } from "./color.js";

export function printDiagnostics(diagnostics: Diagnostic[]): void {
  if (diagnostics.length > 0) console.error(`${renderDiagnostics(diagnostics, { colour: errorColors.enabled() })}\n`);
}

/** A diagnostic for `--json`. */
export function diagnosticAsJson({ severity, span, message, help }: Diagnostic): object {
  return { severity, ...locate(span), message, help };
}
