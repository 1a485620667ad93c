// The built-in functions. Each may be called as `size(x)` or as `x.size()`.

import { Op, TimePart } from "../../assembly/layout/expression.js";
import { patternProblem } from "../automaton/index.js";
import { listOf } from "./constant.js";
import type { Range, Site } from "./site.js";
import { numberTerm, type Term, term, textTerm } from "./term.js";
import { durationSeconds, isTimestamp, offsetSeconds } from "./time.js";
import { ANY, describe, fits, TEXT, type Type, type Typed, type TypeName } from "./types.js";

export interface Argument extends Typed {
  range: Range;
}

interface Builtin {
  /** The types that each argument may have. */
  takes: TypeName[][];
  /** How many of the last arguments may be left out. */
  optional?: number;
  gives: TypeName | ((first: Type) => Type);
  build: Op | ((site: Site, first: Argument, rest: Argument[]) => Term);
}

const A_TEXT: TypeName[] = ["text"];
const A_NUMBER: TypeName[] = ["number"];
const A_LIST: TypeName[] = ["list"];
const TWO_TEXTS = [A_TEXT, A_TEXT];
const itemType = (list: Type): Type => list.items ?? ANY;

const BUILTINS = new Map<string, Builtin>(
  Object.entries({
    size: { takes: [["text", "list", "object"]], gives: "number", build: Op.Size },
    sum: { takes: [A_LIST], gives: "any", build: Op.Sum },
    min: { takes: [A_LIST], gives: itemType, build: Op.Min },
    max: { takes: [A_LIST], gives: itemType, build: Op.Max },
    distinct: { takes: [A_LIST], gives: (list) => list, build: Op.Distinct },
    flatten: { takes: [A_LIST], gives: "list", build: Op.Flatten },
    join: { takes: [A_LIST, A_TEXT], optional: 1, gives: "text", build: join },
    startsWith: { takes: TWO_TEXTS, gives: "boolean", build: Op.StartsWith },
    endsWith: { takes: TWO_TEXTS, gives: "boolean", build: Op.EndsWith },
    contains: { takes: TWO_TEXTS, gives: "boolean", build: Op.Contains },
    matches: { takes: TWO_TEXTS, gives: "boolean", build: matches },
    lowerAscii: { takes: [A_TEXT], gives: "text", build: Op.LowerAscii },
    upperAscii: { takes: [A_TEXT], gives: "text", build: Op.UpperAscii },
    trim: { takes: [A_TEXT], gives: "text", build: Op.Trim },
    indexOf: { takes: TWO_TEXTS, gives: "number", build: Op.IndexOf },
    lastIndexOf: { takes: TWO_TEXTS, gives: "number", build: Op.LastIndexOf },
    substring: { takes: [A_TEXT, A_NUMBER, A_NUMBER], optional: 1, gives: "text", build: Op.Substring },
    split: { takes: TWO_TEXTS, gives: () => ({ name: "list", items: TEXT }), build: Op.Split },
    replace: { takes: [A_TEXT, A_TEXT, A_TEXT], gives: "text", build: replace },
    string: { takes: [["text", "number", "boolean", "timestamp", "duration"]], gives: "text", build: Op.ToText },
    double: { takes: [["number", "text"]], gives: "number", build: Op.ToNumber },
    int: { takes: [["number", "text", "timestamp"]], gives: "number", build: Op.ToInteger },
    dyn: { takes: [["any"]], gives: "any", build: (_site, value) => value.term },
    timestamp: { takes: [["text", "number", "timestamp"]], gives: "timestamp", build: timestamp },
    duration: { takes: [["text", "duration"]], gives: "duration", build: duration },
    getHours: timePart(TimePart.Hours),
    getMinutes: timePart(TimePart.Minutes),
    getSeconds: timePart(TimePart.Seconds),
    getFullYear: timePart(TimePart.FullYear),
    getMonth: timePart(TimePart.Month),
    getDate: timePart(TimePart.Date),
    getDayOfMonth: timePart(TimePart.DayOfMonth),
    getDayOfWeek: timePart(TimePart.DayOfWeek),
    getDayOfYear: timePart(TimePart.DayOfYear),
  } satisfies Record<string, Builtin>),
);

export const FUNCTION_NAMES = [...BUILTINS.keys()];

/** Undefined if there is no such function. */
export function lowerBuiltin(site: Site, call: Range, name: string, given: Argument[]): Typed | undefined {
  const builtin = BUILTINS.get(name);
  if (!builtin) return undefined;
  const { takes, optional = 0, gives, build } = builtin;
  const isSpread = (name === "min" || name === "max") && given.length > 1;
  const args = isSpread ? [{ ...listOf(given), range: call }] : given;
  const [first, ...rest] = args;
  if (!first || args.length > takes.length || args.length < takes.length - optional) {
    const wanted = takes.map(describeAll).join(", then ");
    return site.fail(call, `wrong number of arguments for \`${name}\``, `it takes ${wanted}`);
  }
  for (const [index, { type, range }] of args.entries()) {
    const allowed = takes[index] ?? [];
    if (allowed.some((one) => fits(type, one))) continue;
    const help = name === "contains" && type.name === "list" ? "for a list, write `x in list`" : undefined;
    return site.fail(range, `\`${name}\` needs ${describeAll(allowed)}, but this is ${describe(type.name)}`, help);
  }
  const terms = args.map((argument) => argument.term);
  return {
    term: typeof build === "function" ? build(site, first, rest) : term(build, terms),
    type: typeof gives === "function" ? gives(first.type) : { name: gives },
  };
}

function describeAll(names: TypeName[]): string {
  return names.map(describe).join(" or ");
}

function literalText(argument: Argument | undefined): string | undefined {
  return argument?.term.op === Op.Text ? String(argument.term.detail) : undefined;
}

function join(_site: Site, list: Argument, [separator]: Argument[]): Term {
  return term(Op.Join, [list.term, separator?.term ?? textTerm("")]);
}

function matches(site: Site, text: Argument, [pattern = text]: Argument[]): Term {
  const source = literalText(pattern);
  if (source === undefined) return site.fail(pattern.range, "the pattern of `matches` must be written out").term;
  const problem = patternProblem({ kind: "matches", text: source, ignoreCase: false });
  const help = source.startsWith("(?i") ? "for any letter case, use `lowerAscii()` first" : problem?.help;
  if (problem) return site.fail(pattern.range, problem.message, help).term;
  return term(Op.Matches, [text.term], source);
}

function replace(site: Site, text: Argument, [old = text, replacement = text]: Argument[]): Term {
  if (!literalText(old)) return site.fail(old.range, "the text to replace must be written out, and not empty").term;
  return term(Op.Join, [term(Op.Split, [text.term, old.term]), replacement.term]);
}

function timestamp(site: Site, value: Argument): Term {
  const text = literalText(value);
  if (text === undefined || isTimestamp(text)) return term(Op.ToTimestamp, [value.term]);
  return site.fail(value.range, `\`${text}\` is not a time`, "write it as in 2024-05-15T15:00:00Z").term;
}

function duration(site: Site, value: Argument): Term {
  const text = literalText(value);
  if (text === undefined) return term(Op.ToDuration, [value.term]);
  const seconds = durationSeconds(text);
  if (seconds) return numberTerm(seconds, Op.Seconds);
  const help = "write it as in 1h30m, with h, m, s, ms, us or ns; 30 days are 720h";
  return site.fail(value.range, `\`${text}\` is not a duration`, help).term;
}

function timePart(part: TimePart): Builtin {
  const build = (site: Site, time: Argument, [zone]: Argument[]): Term => {
    if (!zone) return term(Op.TimePart, [time.term], part);
    if (time.type.name === "duration") return site.fail(zone.range, "a duration has no time zone").term;
    const offset = offsetSeconds(literalText(zone) ?? "");
    if (offset === undefined) {
      return site.fail(zone.range, "unsupported time zone", 'write out an offset, such as "-05:00"').term;
    }
    const local = term(Op.Add, [term(Op.ToTimestamp, [time.term]), numberTerm(offset, Op.Seconds)]);
    return term(Op.TimePart, [local], part);
  };
  const owners: TypeName[] = part <= TimePart.Seconds ? ["timestamp", "duration"] : ["timestamp"];
  return { takes: [owners, A_TEXT], optional: 1, gives: "number", build };
}
