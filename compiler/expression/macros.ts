// The calls that bind variables.

import { Op } from "../../assembly/layout/expression.js";
import { isRoot } from "./roots.js";
import { lowerAs, type Site, type Variable } from "./site.js";
import type { Syntax } from "./syntax.js";
import { equal, numberTerm, TRUE, term } from "./term.js";
import { ANY, BOOLEAN, describe, fits, NUMBER, TEXT, type Type, type Typed } from "./types.js";

export const LOOPS = ["all", "exists", "exists_one", "existsOne", "count", "filter", "find", "map", "transformList"];

export function lowerLoop(site: Site, node: Syntax<"rcall">): Typed {
  const [name, receiver, args] = node.args;
  const transforms = name === "map" || name === "transformList";
  const count = variableCount(site, name, args);
  const [first, second, ...extra] = args.slice(count);
  if (!first || extra.length > 0 || (second && !transforms)) {
    const usage = `${name}(${name === "transformList" ? "index, " : ""}x, ${transforms ? "x.price" : "x.price > 0"})`;
    return site.fail(node, `wrong arguments for \`${name}\``, `write it as in \`items.${usage}\``);
  }
  const range = site.lower(receiver);
  if (!fits(range.type, "list") && !fits(range.type, "object")) {
    return site.fail(receiver, `\`${name}\` needs a list or an object, but this is ${describe(range.type.name)}`);
  }
  const types = variableTypes(range.type, count);
  const variables = args.slice(0, count).map((variable, index) => declare(site, variable, types[index] ?? ANY));
  const condition = transforms && !second ? TRUE : lowerAs(site, first, "boolean", ...variables).term;
  if (name === "all" || name === "exists") {
    return { term: term(name === "all" ? Op.All : Op.Exists, [range.term, condition], count), type: BOOLEAN };
  }
  const kept: Typed = { term: term(Op.Variable, [], 0), type: types.at(-1) ?? ANY };
  if (name === "find") return { term: term(Op.Find, [range.term, condition], count), type: kept.type };
  const item = transforms ? site.lower(second ?? first, ...variables) : kept;
  const list = term(Op.Map, [range.term, condition, item.term], count);
  if (transforms || name === "filter") return { term: list, type: { name: "list", items: item.type } };
  const size = term(Op.Size, [list]);
  return name === "count" ? { term: size, type: NUMBER } : { term: equal(size, numberTerm("1")), type: BOOLEAN };
}

export function lowerBind(site: Site, node: Syntax<"rcall">): Typed {
  const [name, value, body, ...extra] = node.args[2];
  if (!name || !value || !body || extra.length > 0) {
    return site.fail(node, "wrong arguments for `cel.bind`", "write `cel.bind(name, value, expression)`");
  }
  const bound = site.lower(value);
  const result = site.lower(body, declare(site, name, bound.type));
  return { term: term(Op.Bind, [bound.term, result.term]), type: result.type };
}

function variableCount(site: Site, name: string, args: Syntax[]): number {
  if (name === "transformList") return 2;
  if (args.length < 3) return 1;
  // CEL reads `map(x, a, b)` as a condition and a result. A new name cannot be a condition, so it is a variable.
  const [first, second] = args;
  const isNewName = second?.op === "id" && second.args !== first?.args && !site.knows(second.args);
  return name !== "map" || args.length > 3 || isNewName ? 2 : 1;
}

function variableTypes(range: Type, count: number): Type[] {
  if (range.name === "any") return [ANY, ANY];
  if (range.name === "object") return count === 1 ? [TEXT] : [TEXT, ANY];
  return count === 1 ? [range.items ?? ANY] : [NUMBER, range.items ?? ANY];
}

function declare(site: Site, node: Syntax, type: Type): Variable {
  const name = node.op === "id" ? node.args : "";
  if (!name) site.fail(node, "expected a name for the variable");
  else if (isRoot(name)) site.fail(node, `a variable cannot be called \`${name}\``, "that name is a part of the call");
  return { name, type };
}
