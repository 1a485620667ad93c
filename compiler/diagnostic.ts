// What the compiler has to say about a policy, as data and as text.

import type { Report, SourceFile, Span } from "./source.js";

export interface Diagnostic {
  severity: "error" | "warning";
  span: Span;
  /** One line, in the author's words. */
  message: string;
  /** How to put it right. */
  help?: string;
}

/** A faulty policy, with every mistake found in it. Its message shows them all. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";

  constructor(readonly diagnostics: Diagnostic[]) {
    super(renderDiagnostics(diagnostics));
  }
}

/** Runs work that reports mistakes, and then throws them all, in the order of the text, as one `PolicyError`. */
export function collectErrors<Result>(work: (report: Report) => Result): Result {
  const byFile = new Map<string, Map<string, Diagnostic>>();
  const result = work((span, message, help) => {
    const found = byFile.get(span.file.name) ?? new Map<string, Diagnostic>();
    // A mistake under an anchor is met again at each alias.
    found.set(`${span.start} ${message}`, { severity: "error", span, message, ...(help && { help }) });
    byFile.set(span.file.name, found);
  });
  if (byFile.size === 0) return result;
  const inOrder = (found: Map<string, Diagnostic>) => [...found.values()].sort((a, b) => a.span.start - b.span.start);
  throw new PolicyError([...byFile.values()].flatMap(inOrder));
}

const lineStarts = new WeakMap<SourceFile, number[]>();

/** Where a span starts. Lines and columns count from 1. */
export function locate({ file, start }: Span): { file: string; line: number; column: number } {
  const starts = lineStarts.get(file) ?? [0, ...Array.from(file.text.matchAll(/\n/g), ({ index }) => index + 1)];
  lineStarts.set(file, starts);
  let line = 0;
  for (let step = 2 ** Math.floor(Math.log2(starts.length)); step >= 1; step /= 2) {
    if ((starts[line + step] ?? Infinity) <= start) line += step;
  }
  return { file: file.name, line: line + 1, column: start - (starts[line] ?? 0) + 1 };
}

/** `support.yaml:14:21` */
export function placeOf(span: Span): string {
  const { file, line, column } = locate(span);
  return `${file}:${line}:${column}`;
}

const COLOURS = { error: "1;31", warning: "1;33", message: "1", margin: "34", help: "36" };

/** How much of a long line is shown on each side of the start of a span. */
const EXCERPT_REACH = 120;

export function renderDiagnostics(diagnostics: Diagnostic[], options: { colour?: boolean } = {}): string {
  const paint = (part: keyof typeof COLOURS, text: string) =>
    options.colour ? `\x1b[${COLOURS[part]}m${text}\x1b[0m` : text;

  const render = ({ severity, span, message, help }: Diagnostic) => {
    const lines = [`${paint(severity, `${severity}:`)} ${paint("message", printable(shortened(message)))}`];
    if (span.file.text !== "") {
      const { line, column } = locate(span);
      const { before, marked, after } = excerpt(span, column);
      const carets = "^".repeat(Math.max([...marked].length, 1));
      lines.push(
        `  ${printable(placeOf(span))}`,
        `   ${paint("margin", `${line} |`)} ${before}${marked}${after}`.trimEnd(),
        `   ${paint("margin", `${" ".repeat(`${line}`.length)} |`)} ${" ".repeat([...before].length)}${paint(severity, carets)}`,
      );
    }
    if (help) lines.push(`  ${paint("help", "help:")} ${printable(shortened(help))}`);
    return lines.join("\n");
  };
  return diagnostics.map(render).join("\n\n");
}

/** The first line of a span, cut into what is underlined and what stands around it. */
function excerpt({ file, start, end }: Span, column: number): { before: string; marked: string; after: string } {
  const [rest = ""] = file.text.slice(start, start + EXCERPT_REACH).split("\n", 1);
  const before = file.text.slice(start - Math.min(column - 1, EXCERPT_REACH), start);
  return {
    before: printable(column - 1 > EXCERPT_REACH ? `…${before}` : before),
    marked: printable(rest.slice(0, end - start)),
    after: printable(rest.slice(end - start)),
  };
}

/** Cuts long text that a message quotes from the policy. */
function shortened(message: string): string {
  return message.replace(/(\S{200})\S+(\S)/gu, "$1…$2");
}

/** Keeps a policy's own text from steering the terminal, and shows characters that would be invisible. */
function printable(text: string): string {
  return text.replace(/[\t\n]/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "\uFFFD");
}

/** "did you mean `x`?", if one of the known words is close to the one written. */
export function didYouMean(written: string, known: Iterable<string>): string | undefined {
  const plain = (word: string) => word.toLowerCase().replace(/[-_ ]/g, "");
  const word = plain(written);
  let fewest = Math.min(Math.floor((word.length + 1) / 3), 3) + 1;
  let closest: string | undefined;
  for (const candidate of known) {
    if (Math.abs(plain(candidate).length - word.length) >= fewest || word.length > 64) continue;
    const edits = editDistance(word, plain(candidate));
    if (edits < fewest) [fewest, closest] = [edits, candidate];
  }
  return closest && `did you mean \`${closest}\`?`;
}

/** Counts letters added, dropped, changed, or swapped with a neighbour. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number) => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? Infinity));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, swapped ? at(i - 2, j - 2) + 1 : Infinity);
    }
  }
  return at(a.length, b.length);
}
