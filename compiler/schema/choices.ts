import { toJsonText, type YamlNode } from "../parse/node.js";
import type { ArgsSchema, Choices } from "./model.js";

/** The values of an `enum`, or the one of a `const`. */
export function choicesOf(nodes: YamlNode[]): Choices {
  const choices: Choices = { literals: [], allowsNull: false, structures: [], spellings: nodes.map(toJsonText) };
  for (const node of nodes) {
    if (node.kind === "null") choices.allowsNull = true;
    else if (node.kind === "boolean") choices.literals.push({ type: "boolean", value: node.value });
    else if (node.kind === "text" || node.kind === "number")
      choices.literals.push({ type: node.kind, value: node.value });
    else choices.structures.push(exactly(node));
  }
  return choices;
}

function exactly(node: YamlNode): ArgsSchema {
  if (node.kind === "list") {
    const count = node.items.length;
    return { types: ["array"], prefixItems: node.items.map(exactly), minItems: count, maxItems: count };
  }
  if (node.kind !== "map") return { choices: [choicesOf([node])] };
  const properties = new Map([...node.entries].map(([name, { value }]) => [name, exactly(value)]));
  return { types: ["object"], properties, required: [...properties.keys()], maxProperties: properties.size };
}
