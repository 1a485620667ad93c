import type { Scalar } from "yaml";
import type { Decimal } from "../model.js";
import type { Report, SourceFile, Span } from "../source.js";
import type { YamlScalar } from "./node.js";
import { reportSlip } from "./slips.js";

export function readScalar(scalar: Scalar, file: SourceFile, report: Report): YamlScalar {
  const span = scalarSpan(scalar, file);
  const { value } = scalar;
  reportSlip(scalar, span, report);
  if (typeof value === "boolean") return { kind: "boolean", value, span };
  if (typeof value === "number") return { kind: "number", value: exactNumber(scalar.source ?? "", span, report), span };
  if (typeof value !== "string") return { kind: "null", span };
  if (/\p{Surrogate}/u.test(value)) report(span, "this text holds half of a surrogate pair, which no call can contain");
  return { kind: "text", value, span };
}

/** Where the value itself stands, so that an offset into simple text is also an offset into the file. */
export function scalarSpan(scalar: Scalar, file: SourceFile): Span {
  const [start = 0, end = 0] = scalar.range ?? [];
  if (scalar.type?.startsWith("QUOTE") && end - start > 2) return { file, start: start + 1, end: end - 1 };
  if (!scalar.type?.startsWith("BLOCK")) return { file, start, end };
  const written = file.text.slice(start, end).trimEnd();
  return {
    file,
    start: start + (/\n\s*/.exec(written)?.[0].length ?? 0) + Math.max(written.indexOf("\n"), 0),
    end: start + written.length,
  };
}

/** A YAML number in JSON's syntax. Spellings that are more often ids than amounts are refused. */
function exactNumber(written: string, span: Span, report: Report): Decimal {
  const [, sign, whole = "", fraction, exponent = ""] = /^([-+]?)(\d*)(?:\.(\d*))?(e[-+]?\d+)?$/i.exec(written) ?? [];
  const help = `if it is text, such as an id, quote it: "${written}"`;
  if (sign === undefined) {
    report(span, `\`${written}\` is not a decimal number`, help);
    return "0";
  }
  if (/^0\d/.test(whole)) report(span, `the number \`${written}\` has a leading zero`, help);
  if (/[1-9]\d{4}/.test(exponent)) {
    report(span, `the exponent of \`${written}\` is over 9999`, help);
    return "0";
  }
  return `${sign === "-" ? "-" : ""}${whole.replace(/^0+/, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
}
