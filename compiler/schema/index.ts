// JSON Schema for a tool's arguments: read and checked here, and enforced by `assembly/schema/`.

import { child, type YamlNode } from "../parse/node.js";
import type { Report } from "../source.js";
import type { ArgsSchema } from "./model.js";
import { SchemaReader } from "./reader.js";

export { encodeSchema } from "./encode.js";
export { admitsField, declaresField } from "./fields.js";

/** Reads a tool's `args`. The result is only fit to encode if nothing was reported. */
export function checkArgsSchema(node: YamlNode, report: Report): ArgsSchema {
  if (node.kind === "boolean") {
    report(node.span, "expected a JSON Schema", "to take any arguments, write `{ additionalProperties: true }`");
  }
  const schema = new SchemaReader(node, report).document();
  const type = child(node, "type");
  if (type && schema.types?.length && !schema.types.includes("object")) {
    report(type.span, "a tool's arguments are an object", "write `type: object`, and list them under `properties`");
  }
  // Deeper down, an object that lists nothing is free-form. Here it is a tool that takes no arguments.
  return { ...schema, closed: true };
}
