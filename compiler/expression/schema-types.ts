// What a tool's JSON Schema tells of the values in `args`. Wherever it leaves doubt, the type is `ANY`.

import type { ArgsSchema } from "../model.js";
import { admitsField } from "../schema/index.js";
import { type JsonType, listedNames, withBranches } from "../schema/model.js";
import { ANY, oneOf, type Type, type TypeName } from "./types.js";

const TYPE_NAMES: Record<JsonType, TypeName> = {
  string: "text",
  number: "number",
  integer: "number",
  boolean: "boolean",
  null: "null",
  array: "list",
  object: "object",
};

/** No policy can list this name, since it is not valid Unicode. */
const UNLISTED = "\ud800";

const known = new WeakMap<ArgsSchema, Type>();

export function typeOfSchema(schema: ArgsSchema): Type {
  if (!known.has(schema)) {
    // This is what a schema that refers to itself finds.
    known.set(schema, ANY);
    known.set(schema, readType(schema));
  }
  return known.get(schema) ?? ANY;
}

function readType(schema: ArgsSchema): Type {
  const choices = textChoices(schema);
  if (choices) return { name: "text", choices };
  const names = schema.types?.map((type) => ({ name: TYPE_NAMES[type] }));
  const name = names ? apartFromNull(names).name : schema.closed ? "object" : undefined;
  if (name === "object") return { name, members: membersOf(schema) };
  if (name === "list") return { name, items: schema.items && !schema.prefixItems ? typeOfSchema(schema.items) : ANY };
  if (name) return { name };
  return schema.ref
    ? typeOfSchema(schema.ref.schema)
    : apartFromNull((schema.anyOf ?? schema.oneOf ?? []).map(typeOfSchema));
}

/** Any type may be compared with null, so a value that can also be null is checked as its other type. */
function apartFromNull(types: Type[]): Type {
  const others = types.filter(({ name }) => name !== "null");
  return oneOf(others.length > 0 ? others : types);
}

function textChoices({ choices: [first] = [] }: ArgsSchema): string[] | undefined {
  if (!first?.literals.length || first.structures.length > 0) return undefined;
  const texts = first.literals.flatMap((literal) => (literal.type === "text" ? [literal.value] : []));
  return texts.length === first.literals.length ? texts : undefined;
}

function membersOf(schema: ArgsSchema): Type["members"] {
  if (admitsField(schema, [UNLISTED])) return undefined;
  const branches = withBranches([schema]);
  const typeOfMember = (name: string): Type =>
    oneOf(branches.flatMap(({ properties }) => properties?.get(name) ?? []).map(typeOfSchema));
  return new Map(branches.flatMap(listedNames).map((name) => [name, typeOfMember(name)]));
}
