import type { Idempotency } from "../../runtime/policy-info.js";
import { didYouMean } from "../diagnostic.js";
import type { Tool } from "../model.js";
import { child, type YamlNode } from "../parse/node.js";
import { checkArgument, readField } from "./field.js";
import type { Scope } from "./scope.js";
import { keySpan, readDurationMs, textOf, textsOf } from "./values.js";

const MODES = ["header", "repeat", "none"] as const;

export const IDEMPOTENCY_HELP =
  "list the fields that name one effect, as in `[args.order_id]`, or write `header`, `repeat` or `none`";

export function readIdempotency(node: YamlNode, tool: Tool, { registry, report }: Scope): Idempotency {
  const key = node.kind === "map" ? child(node, "key") : node;
  const windowMs = readDurationMs(child(node, "window"), report);
  const word = textOf(key);
  if (word && !/[.[]/.test(word.text)) {
    const kind = MODES.find((mode) => mode === word.text.toLowerCase());
    if (kind === "header") return { kind, windowMs };
    if (!kind)
      report(word.span, `unknown idempotency \`${word.text}\``, didYouMean(word.text, MODES) ?? IDEMPOTENCY_HELP);
    else if (windowMs) report(keySpan(node, "window"), `\`${kind}\` keeps no key, so it takes no \`window\``);
    return { kind: kind ?? "none" };
  }
  const fields = textsOf(key).flatMap((source) => {
    const field = readField(source, report);
    if (field?.root === "history" || source.text === "context.now") {
      report(source.span, `\`${source.text}\` changes between a call and its retry, so it cannot be in a key`);
    }
    if (field?.root === "args") checkArgument(tool, field.steps, source.span, report);
    return field ? [registry.addField(field)] : [];
  });
  return { kind: "fields", fields, windowMs };
}
