// Lists and objects, whether an expression spells them out or `define` gives them as YAML.

import { Op } from "../../assembly/layout/expression.js";
import type { Literal } from "../model.js";
import { FALSE, NULL, numberTerm, TRUE, term, textTerm } from "./term.js";
import { BOOLEAN, NUMBER, oneOf, TEXT, type Typed } from "./types.js";

export type Constant =
  | Literal
  | { type: "null" }
  | { type: "list"; items: Constant[] }
  | { type: "object"; members: ReadonlyMap<string, Constant> };

export function lowerConstant(constant: Constant): Typed {
  switch (constant.type) {
    case "null":
      return { term: NULL, type: { name: "null" } };
    case "boolean":
      return { term: constant.value ? TRUE : FALSE, type: BOOLEAN };
    case "number":
      return { term: numberTerm(constant.value), type: NUMBER };
    case "text":
      return { term: textTerm(constant.value), type: TEXT };
    case "list":
      return listOf(constant.items.map(lowerConstant));
    case "object":
      return objectOf(Array.from(constant.members, ([name, member]) => [name, lowerConstant(member)]));
  }
}

export function listOf(items: Typed[]): Typed {
  const terms = items.map((item) => item.term);
  return { term: term(Op.List, terms), type: { name: "list", items: oneOf(items.map(({ type }) => type)) } };
}

export function objectOf(members: [string, Typed][]): Typed {
  const sorted = members.toSorted(([left], [right]) => (left < right ? -1 : 1));
  const names = sorted.map(([name]) => name);
  const values = sorted.map(([, member]) => member.term);
  return {
    term: term(Op.Object, values, names),
    type: { name: "object", members: new Map(sorted.map(([name, { type }]) => [name, type])) },
  };
}
