import { didYouMean } from "../diagnostic.js";
import type { Field, Root } from "../model.js";
import type { Report, SourceText, Span } from "../source.js";

const ROOTS: Root[] = ["args", "context", "facts", "history"];

/** As deep as a call may be. */
const MAX_STEPS = 63;

const STEP = /\.([\p{L}\p{M}\p{N}_$@:/#-]+)|\[(0|[1-9]\d{0,6})\]|\[("(?:[^"\\]|\\.)*")\]|\['([^'\\]*)'\]/uy;

/** Reads a field such as `args.items[0]["a.b"]`. */
export function readField(source: SourceText, report: Report): Field | undefined {
  const { text, span } = source;
  const [written = ""] = text.split(/[.[]/, 1);
  const root = ROOTS.find((known) => known === written);
  if (!root) {
    report(partOf(source, 0, written.length), `\`${text}\` is not under a known root`, rootHelp(written, text));
    return undefined;
  }
  const steps: Field["steps"] = [];
  for (let offset = root.length; offset < text.length; offset = STEP.lastIndex) {
    STEP.lastIndex = offset;
    const [, name, index, doubleQuoted, singleQuoted] = STEP.exec(text) ?? [];
    const step = index ? Number(index) : (name ?? singleQuoted ?? unquote(doubleQuoted));
    if (step === undefined) {
      report(partOf(source, offset, text.length), `cannot read the field \`${text}\``, stepHelp(text.slice(offset)));
      return undefined;
    }
    if (name && /^\d+$/.test(name)) {
      const help = `write \`[${name}]\` for a list's item, or \`["${name}"]\` for a key`;
      report(partOf(source, offset, STEP.lastIndex), `\`.${name}\` could be an index or a key`, help);
    }
    steps.push(step);
  }
  if (steps.length === 0) report(span, `\`${root}\` is not a field`, `name a field under it, as in \`${root}.id\``);
  if (steps.length > MAX_STEPS) report(span, `a field can be at most ${MAX_STEPS} steps deep`);
  return { root, steps };
}

/** The span of a part of the text, or of all of it when quoting or folding has moved its characters. */
export function partOf({ text, span }: SourceText, start: number, end: number): Span {
  const isVerbatim = span.file.text.startsWith(text.slice(0, end), span.start);
  return isVerbatim && start < end ? { file: span.file, start: span.start + start, end: span.start + end } : span;
}

function unquote(quoted: string | undefined): string | undefined {
  try {
    return quoted && (JSON.parse(quoted) as string);
  } catch {
    return undefined;
  }
}

function rootHelp(written: string, text: string): string {
  if (["tool", "class", "if", "after", "action", "reason"].includes(text)) {
    return `\`${text}\` goes beside \`when\`, not inside it; for an argument, write \`args.${text}\``;
  }
  if (text === "and" || text === "or") return `did you mean \`${text === "and" ? "all" : "any"}\`?`;
  const rest = text.slice(written.length);
  if (/^(arguments|params|input)$/.test(written) && rest) return `did you mean \`args${rest}\`?`;
  const close = didYouMean(written, rest ? ROOTS : ["all", "any", "not"]);
  return close ?? `a field starts with \`args\`, \`context\`, \`facts\` or \`history\`, as in \`args.${text}\``;
}

function stepHelp(rest: string): string {
  if (/^(\[\*?\]|\.\*)/.test(rest)) return "to test a list's items, use `every` or `some`; for their fields, use `if`";
  return 'write a key as `.name`, an unusual key as `["a b"]`, and a list\'s item as `[0]`';
}
