// Reading a member or an item, and asking whether one is there.

import { Op } from "../../assembly/layout/expression.js";
import { Root } from "../../assembly/layout/value.js";
import { didYouMean } from "../diagnostic.js";
import { lowerAs, type Range, type Site } from "./site.js";
import type { Syntax } from "./syntax.js";
import { not, term } from "./term.js";
import { ANY, BOOLEAN, describe, fits, oneOf, type Typed } from "./types.js";

interface Member {
  owner: Syntax;
  name: string;
  range: Range;
}

/** `a.b` or `a["b"]`. */
export function asMember(node: Syntax): Member | undefined {
  if (node.op === ".") return { owner: node.args[0], name: node.args[1], range: { start: node.pos, end: node.end } };
  return node.op === "[]" ? namedMember(node.args[0], node.args[1]) : undefined;
}

export function namedMember(owner: Syntax, key: Syntax): Member | undefined {
  return key.op === "value" && typeof key.args === "string" ? { owner, name: key.args, range: key } : undefined;
}

/** `facts` and `history` are read only by name, so that the guard knows what to fetch and a gap is never silent. */
export function isReadByName(node: Syntax, root?: "facts" | "history"): boolean {
  return node.op === "id" && (root ? node.args === root : node.args === "facts" || node.args === "history");
}

export function lowerMember(site: Site, member: Member): Typed {
  const { owner, name } = member;
  if (isReadByName(owner, "history")) return { term: term(Op.History, [], name), type: { name: "list" } };
  const object = lowerOwner(site, member);
  return { term: term(Op.Select, [object.term], name), type: object.type.members?.get(name) ?? ANY };
}

export function lowerHas(site: Site, member: Member): Typed {
  if (isReadByName(member.owner, "facts")) {
    // True for any value, and unknown for none: a lookup that failed says nothing about the record.
    const isNull = term(Op.IsNull, [lowerMember(site, member).term]);
    return { term: term(Op.Or, [isNull, not(isNull)]), type: BOOLEAN };
  }
  site.optionalFields?.add(member.name);
  return { term: term(Op.Has, [lowerOwner(site, member).term], member.name), type: BOOLEAN };
}

export function lowerIndex(site: Site, [owner, key]: [Syntax, Syntax]): Typed {
  const { term: container, type } = site.lower(owner);
  if (!fits(type, "list") && !fits(type, "object")) return site.fail(owner, `${describe(type.name)} has no items`);
  const index = lowerAs(site, key, type.name === "list" ? "number" : type.name === "object" ? "text" : "any");
  const found = type.items ?? oneOf([...(type.members?.values() ?? [])]);
  return { term: term(Op.Index, [container, index.term]), type: found };
}

function lowerOwner(site: Site, { owner, name, range }: Member): Typed {
  if (isReadByName(owner)) {
    return { term: term(Op.Root, [], isReadByName(owner, "facts") ? Root.Facts : Root.History), type: ANY };
  }
  const object = site.lower(owner);
  const { members } = object.type;
  if (!fits(object.type, "object")) {
    const help = name === "length" || name === "size" ? "count with `size(…)`" : undefined;
    return site.fail(range, `${describe(object.type.name)} has no field \`${name}\``, help);
  }
  if (!members || members.has(name)) return object;
  if (site.optionalFields?.has(name)) return { term: object.term, type: ANY };
  const help = didYouMean(name, [...members.keys()]) ?? `it has ${[...members.keys()].join(", ") || "none"}`;
  return site.fail(range, `\`${owner.input.slice(owner.start, owner.end)}\` has no field \`${name}\``, help);
}
