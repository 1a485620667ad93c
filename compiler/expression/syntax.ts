import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import type { Report, SourceText, Span } from "../source.js";
import { syntaxHabit } from "./habits.js";

export type Syntax<Operator extends ASTNode["op"] = ASTNode["op"]> = Extract<ASTNode, { op: Operator }>;

export const TOO_DEEP = "this expression is nested too deeply";
const TOO_LONG = "this expression is too long; a long list can go in `define`, as YAML";
const UNEXPECTED = ["unexpected_character", "unexpected_token", "expected_token"];

const parser = new Environment();

export function parse(source: SourceText, report: Report): Syntax | undefined {
  try {
    return parser.parse(source.text).ast;
  } catch (error) {
    if (error instanceof RangeError) report(source.span, TOO_DEEP);
    else if (error instanceof ParseError) reportSyntax(source, error, report);
    else throw error;
    return undefined;
  }
}

function reportSyntax(source: SourceText, error: ParseError, report: Report): void {
  const { text } = source;
  const { start: stop, end } = error.range ?? { start: 0, end: text.length };
  if (error.code === "limit_exceeded") report(source.span, /depth/i.test(error.summary) ? TOO_DEEP : TOO_LONG);
  else if (!text.slice(stop).trim()) {
    const last = text.trimEnd().length;
    report(
      spanWithin(source, last - 1, last),
      last ? "the expression stops before it is complete" : "empty expression",
    );
  } else if (UNEXPECTED.includes(error.code)) {
    // The parser takes `not` for a name, and stops only at the word after it.
    const not = /\bnot\s+$/i.exec(text.slice(Math.max(stop - 100, 0), stop));
    const [from, to] = not ? [stop - not[0].length, stop - not[0].length + "not".length] : [stop, end];
    const help = syntaxHabit(text.slice(from));
    report(spanWithin(source, from, to), `unexpected \`${text.slice(from, to)}\` in an expression`, help);
  } else {
    const message = error.summary.replace(/^./, (first) => first.toLowerCase());
    const help = message.includes("escape") ? 'double the backslash, or write raw text, as in `r"\\d+"`' : undefined;
    report(spanWithin(source, stop, end), message.endsWith("Infinity") ? "this number is too large" : message, help);
  }
}

/**
 * Where a range of a scalar's value stands in its file. YAML folds lines and adds escapes, but the
 * value's other characters all appear in the file in order. Where they do not, the whole scalar is given.
 */
export function spanWithin({ text, span }: SourceText, start: number, end: number): Span {
  const written = span.file.text.slice(span.start, span.end);
  let cursor = 0;
  let first: number | undefined;
  for (let offset = 0; offset < end; offset++) {
    const character = text.charAt(offset);
    if (!character.trim()) continue;
    cursor = written.indexOf(character, cursor) + 1;
    if (cursor === 0) return span;
    if (offset >= start) first ??= cursor - 1;
  }
  return first === undefined ? span : { file: span.file, start: span.start + first, end: span.start + cursor };
}
