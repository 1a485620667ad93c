import type { Decimal, Literal } from "../model.js";

export const JSON_TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"] as const;
export type JsonType = (typeof JSON_TYPES)[number];

/** A checked JSON Schema, without its annotations. The spellings of older drafts are brought up to date. */
export interface ArgsSchema {
  /** Missing for any type. Empty for the schema `false`. */
  types?: JsonType[];
  /** From `enum` and `const`: the value must be in each. */
  choices?: Choices[];

  bounds?: Bound[];
  multipleOf?: Decimal;

  minLength?: number;
  maxLength?: number;
  patterns?: Pattern[];

  minItems?: number;
  maxItems?: number;
  prefixItems?: ArgsSchema[];
  /** For the items after `prefixItems`. */
  items?: ArgsSchema;
  contains?: { schema: ArgsSchema; min: number; max?: number };
  uniqueItems?: boolean;

  minProperties?: number;
  maxProperties?: number;
  properties?: ReadonlyMap<string, ArgsSchema>;
  required?: string[];
  patternProperties?: { pattern: Pattern; schema: ArgsSchema }[];
  additionalProperties?: ArgsSchema;
  propertyNames?: ArgsSchema;
  /** Refuses a key unless some schema that the object fits lists it, or has `additionalProperties`. */
  closed?: boolean;

  ref?: Definition;
  allOf?: ArgsSchema[];
  anyOf?: ArgsSchema[];
  oneOf?: ArgsSchema[];
  not?: ArgsSchema;
  /** From `if` and the `dependent…` keywords. */
  conditionals?: Conditional[];
}

/** The target of a `$ref`. Its schema may lead back to it, but only by way of a member or an item. */
export interface Definition {
  schema: ArgsSchema;
}

export interface Choices {
  literals: Literal[];
  allowsNull: boolean;
  /** For each list or object among the choices, a schema that only it fits. */
  structures: ArgsSchema[];
  /** Each choice as JSON text. */
  spellings: string[];
}

export interface Bound {
  operator: "lt" | "lte" | "gt" | "gte";
  bound: Decimal;
}

export interface Pattern {
  regex: string;
  /** What fits, in words, where the regex comes from a `format`. */
  meaning?: string;
}

export interface Conditional {
  condition: ArgsSchema;
  whenMet?: ArgsSchema;
  otherwise?: ArgsSchema;
}

/** The schemas that describe the same value as this one, and can list its members. */
export function branchesOf(schema: ArgsSchema): ArgsSchema[] {
  const outcomes = schema.conditionals?.flatMap(({ whenMet, otherwise }) => [whenMet, otherwise]);
  const structures = schema.choices?.flatMap((choices) => choices.structures);
  return [schema.ref?.schema, schema.allOf, schema.anyOf, schema.oneOf, outcomes, structures]
    .flat()
    .filter((branch) => branch !== undefined);
}

/** The schemas, their branches, and theirs, each once. */
export function withBranches(schemas: ArgsSchema[]): ArgsSchema[] {
  const found = new Set(schemas);
  for (const schema of found) for (const branch of branchesOf(schema)) found.add(branch);
  return [...found];
}

/** The names that a schema itself lists. To require a name is to list it. */
export function listedNames(schema: ArgsSchema): string[] {
  return [...new Set([...(schema.properties?.keys() ?? []), ...(schema.required ?? [])])];
}

export function refusesEverything(schema: ArgsSchema | undefined): boolean {
  return schema?.types?.length === 0;
}
