// Copies a server's schema so that it stands alone, with all that it refers to under its own `$defs`.

import { KEYWORDS } from "../schema/keywords.js";
import { type DataMap, isMap, listOf, Omission, resolved, target, textOf } from "./data.js";

const SUBSCHEMAS = new Set([
  ...["items", "additionalItems", "contains", "additionalProperties", "propertyNames", "not", "if", "then", "else"],
  ...["prefixItems", "allOf", "anyOf", "oneOf"],
]);
const NAMED_SUBSCHEMAS = new Set(["properties", "patternProperties", "dependentSchemas", "dependencies"]);

/** These limit the values that fit, and the kernel has no check for them. */
const UNCHECKED = /^(unevaluatedItems|\$dynamicRef|\$recursiveRef)$/;

/** Leaves room for the policy round the schema, within the limit on a file's nesting. */
const MAX_DEPTH = 100;

/** YAML cannot read a longer key, once it is escaped. */
const MAX_KEY_LENGTH = 160;

/** Each schema in a copy, with the argument that it is about. */
export type SchemaPlaces = Map<DataMap, string>;

/** With an OpenAPI `document`, properties that only answers have are left out. */
export function standaloneSchema(
  root: DataMap,
  document: DataMap | undefined,
  notes: string[],
): { args: DataMap; schemas: SchemaPlaces } {
  const schemas: SchemaPlaces = new Map();
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const home = document ?? root;

  function refer(reference: string, place: string): string | undefined {
    if (target(home, reference) === undefined) {
      return void notes.push(`${place} takes any value, since \`${reference}\` is not in this document.`);
    }
    const stem = (reference.split("/").at(-1) ?? "").replace(/\W/g, "_").slice(0, 64);
    const name = names.get(reference) ?? (taken.has(stem) ? `${stem}-${names.size}` : stem);
    names.set(reference, name);
    taken.add(name);
    return `#/$defs/${name}`;
  }

  function copy(source: unknown, place: string, depth: number): unknown {
    if (depth > MAX_DEPTH) throw new Omission("its schema is nested too deeply");
    if (Array.isArray(source)) return source.map((item) => copy(item, place, depth + 1));
    if (!isMap(source)) return source;
    const isAnswerOnly = (name: unknown) =>
      document && isMap(source.properties) && resolved(home, source.properties[textOf(name)]).readOnly === true;
    const schema: DataMap = {};
    for (const [keyword, value] of Object.entries(source)) {
      if (keyword === "$ref") {
        schema.$ref = refer(textOf(value), place);
      } else if (keyword === "required" && Array.isArray(value)) {
        schema.required = listOf(copyData(value, depth)).filter((name) => !isAnswerOnly(name));
      } else if (SUBSCHEMAS.has(keyword)) {
        schema[keyword] = copy(value, place, depth + 1);
      } else if (NAMED_SUBSCHEMAS.has(keyword) && isMap(value)) {
        const entries = entriesOf(value).filter(([name]) => !isAnswerOnly(name));
        schema[keyword] = Object.fromEntries(
          entries.map(([name, of]) => [name, copy(of, `${place}.${name}`, depth + 2)]),
        );
      } else if (UNCHECKED.test(keyword)) {
        notes.push(`\`${keyword}\` of ${place} is left out: it is not supported.`);
      } else if (
        /^(description|default)$/.test(keyword) ||
        (KEYWORDS.has(keyword) && !/defs|definitions/.test(keyword))
      ) {
        schema[keyword] = copyData(value, depth);
      }
    }
    schemas.set(schema, place);
    return schema;
  }

  const args = copy(root, "args", 0) as DataMap;
  // Copying one definition may name more, which this loop then reaches.
  const definitions: [string, unknown][] = [];
  for (const [reference, name] of names) definitions.push([name, copy(target(home, reference), name, 2)]);
  if (definitions.length > 0) args.$defs = Object.fromEntries(definitions);
  return { args, schemas };
}

function copyData(value: unknown, depth: number): unknown {
  if (depth > MAX_DEPTH) throw new Omission("its schema is nested too deeply");
  if (Array.isArray(value)) return value.map((item) => copyData(item, depth + 1));
  if (!isMap(value)) return value;
  return Object.fromEntries(entriesOf(value).map(([key, item]) => [key, copyData(item, depth + 1)]));
}

function entriesOf(map: DataMap): [string, unknown][] {
  const entries = Object.entries(map);
  if (entries.some(([key]) => key.length > MAX_KEY_LENGTH)) {
    throw new Omission(`its schema has a name of over ${MAX_KEY_LENGTH} characters`);
  }
  return entries;
}
