// What is known of a value before any call arrives. Types only catch mistakes early: the kernel checks every value.

import type { Term } from "./term.js";

export type TypeName = "any" | "null" | "boolean" | "number" | "text" | "list" | "object" | "timestamp" | "duration";

export interface Type {
  name: TypeName;
  /** Of a list. */
  items?: Type;
  /** Of an object, when it can have no others. */
  members?: ReadonlyMap<string, Type>;
  /** Of text, when a schema lists all that it can be. */
  choices?: string[];
}

export interface Typed {
  term: Term;
  type: Type;
}

export const ANY: Type = { name: "any" };
export const BOOLEAN: Type = { name: "boolean" };
export const NUMBER: Type = { name: "number" };
export const TEXT: Type = { name: "text" };

export function fits(type: Type, name: TypeName): boolean {
  return name === "any" || type.name === "any" || type.name === name;
}

export function describe(name: TypeName): string {
  if (name === "boolean") return "true or false";
  if (name === "any") return "a value";
  if (name === "text" || name === "null") return name;
  return name === "object" ? "an object" : `a ${name}`;
}

/** How many levels of lists and objects `oneOf` looks into, since types made of shared definitions can be vast. */
const MERGED_LEVELS = 6;

/** The type of a value that has one of these types. */
export function oneOf(types: Type[], levels = MERGED_LEVELS): Type {
  const distinct = [...new Set(types)];
  const [first] = distinct;
  if (!first || distinct.some(({ name }) => name !== first.name)) return ANY;
  if (distinct.length === 1) return first;
  const merge = (parts: Type[]): Type => (levels > 0 ? oneOf(parts, levels - 1) : ANY);
  if (first.name === "list") return { name: "list", items: merge(distinct.map(({ items }) => items ?? ANY)) };
  if (distinct.some(({ members }) => !members)) return { name: first.name };
  const byName = new Map<string, Type[]>();
  for (const [name, type] of distinct.flatMap(({ members }) => [...(members ?? [])])) {
    if (!byName.get(name)?.push(type)) byName.set(name, [type]);
  }
  return { name: "object", members: new Map(Array.from(byName, ([name, parts]) => [name, merge(parts)])) };
}
