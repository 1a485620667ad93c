import { type Constant, type Definition, ExpressionChecker } from "../expression/index.js";
import { child, entriesOf, type YamlNode } from "../parse/node.js";
import type { Report } from "../source.js";
import type { LayerFile } from "./layers.js";
import { textOf } from "./values.js";

/** A layer's expressions see its own definitions and those of its bases, so no layer can change what a base means. */
export function checkerFor(layer: LayerFile, report: Report): ExpressionChecker {
  const definitions = [...layer.bases, layer].flatMap(({ node }) =>
    entriesOf(child(node, "define")).map(
      ([name, { keySpan, value }]): Definition => ({
        name: { text: name, span: keySpan },
        value: textOf(value) ?? constantOf(value),
      }),
    ),
  );
  return new ExpressionChecker(definitions, report);
}

function constantOf(node: YamlNode): Constant {
  switch (node.kind) {
    case "map":
      return { type: "object", members: new Map(entriesOf(node).map(([key, { value }]) => [key, constantOf(value)])) };
    case "list":
      return { type: "list", items: node.items.map(constantOf) };
    case "null":
      return { type: "null" };
    case "boolean":
      return { type: "boolean", value: node.value };
    default:
      return { type: node.kind, value: node.value };
  }
}
