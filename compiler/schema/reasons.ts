// What an agent is told about arguments that do not fit. Each reason follows the name of the field, and says what
// would fit. They are made from the schema alone, so none can give away a value.

import { type ArgsSchema, type Bound, type JsonType, listedNames, type Pattern } from "./model.js";

const MOST_LISTED = 40;

const TYPE_WORDS: Record<JsonType, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  null: "null",
  array: "a list",
  object: "an object",
};

const BOUND_WORDS: Record<Bound["operator"], string> = {
  lt: "less than",
  lte: "at most",
  gt: "more than",
  gte: "at least",
};

export const REASONS = {
  missing: "is required.",
  unlisted: "is not something that this tool takes, or not with the other arguments given.",
  twin: "differs only in letter case from a name that this tool takes. Use the tool's spelling.",
  tooCostly: "would take too long to check against the tool's schema. Send less, or nest it less deeply.",
  repeated: "repeats an earlier item, and the items must all differ.",
  excluded: "has a form that the tool's schema rules out.",
};

export function typeReason(types: JsonType[]): string {
  return types.length > 0 ? `must be ${typeWords(types)}.` : "is not allowed.";
}

export function choiceReason(spellings: string[]): string {
  return `must be ${spellings.length > 1 ? "one of " : ""}${someOf(spellings)}.`;
}

export function boundReason({ operator, bound }: Bound): string {
  return `must be ${BOUND_WORDS[operator]} ${bound}.`;
}

export function patternReason(pattern: Pattern): string {
  return `must ${patternWords(pattern)}.`;
}

export function sizeReason(unit: string, min: number | undefined, max: number | undefined, suffix = ""): string {
  const range = min === max ? "exactly" : max === undefined ? "at least" : min ? `from ${min} to` : "at most";
  const last = max ?? min;
  return `must have ${range} ${last} ${unit}${last === 1 ? "" : "s"}${suffix}.`;
}

export function unlistedReason(schema: ArgsSchema): string {
  const patterns = schema.patternProperties?.map(({ pattern }) => `names that match /${pattern.regex}/`) ?? [];
  const names = [...listedNames(schema), ...patterns];
  return `is not something that this tool takes. Here it takes ${names.length > 0 ? someOf(names) : "nothing"}.`;
}

export function nameReason(names: ArgsSchema): string {
  const pattern = names.patterns?.[0];
  return `has a name that this tool does not take${pattern ? `. Names must ${patternWords(pattern)}` : ""}.`;
}

export function alternativesReason(howMany: "one" | "exactly one", alternatives: ArgsSchema[]): string {
  return `must fit ${howMany} of these: ${someOf(alternatives.map(outline), "; ")}.`;
}

/** A few words that tell a schema from its neighbours. */
export function outline(schema: ArgsSchema): string {
  if (schema.choices?.[0]) return someOf(schema.choices[0].spellings, " or ");
  if (schema.required?.length) {
    const members = schema.required.map((name) => {
      const spellings = schema.properties?.get(name)?.choices?.[0]?.spellings;
      return spellings?.length === 1 ? `${name} ${spellings[0]}` : name;
    });
    return `an object with ${someOf(members)}`;
  }
  if (schema.ref) return outline(schema.ref.schema);
  if (schema.patterns?.[0]) return schema.patterns[0].meaning ?? `text that matches /${schema.patterns[0].regex}/`;
  const bounds = schema.bounds?.map(({ operator, bound }) => `${BOUND_WORDS[operator]} ${bound}`).join(" and ");
  if (bounds) return `${typeWords(schema.types ?? ["number"])} that is ${bounds}`;
  return schema.types?.length ? typeWords(schema.types) : "a form that the tool's schema describes";
}

function typeWords(types: JsonType[]): string {
  return types.map((type) => TYPE_WORDS[type]).join(", or ");
}

function patternWords({ meaning, regex }: Pattern): string {
  return meaning ? `be ${meaning}` : `match /${regex}/`;
}

function someOf(items: string[], separator = ", "): string {
  const more = items.length > MOST_LISTED ? ` and ${items.length - MOST_LISTED} more` : "";
  return items.slice(0, MOST_LISTED).join(separator) + more;
}
