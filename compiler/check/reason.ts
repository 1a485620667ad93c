import { spanWithin } from "../expression/index.js";
import type { Rule } from "../model.js";
import type { SourceText } from "../source.js";
import type { Scope } from "./scope.js";

/** Splits a reason into its text and its `${…}` values. */
export function readReason(source: SourceText | undefined, tools: string[], scope: Scope): Rule["reason"] {
  if (!source) return [];
  const text = source.text.trimEnd();
  const parts: Rule["reason"] = [];
  let offset = 0;
  for (let open = text.indexOf("${"); open >= 0; open = text.indexOf("${", offset)) {
    const close = closingBrace(text, open + 2);
    if (close === undefined) {
      scope.report(spanWithin(source, open, text.length), "this `${` is never closed", "end the value with `}`");
      return [];
    }
    const inner = { text: text.slice(open + 2, close), span: spanWithin(source, open + 2, close) };
    parts.push(
      text.slice(offset, open),
      scope.expressions.check(inner, { schemas: scope.manifests.schemasOf(tools) }) ?? "",
    );
    offset = close + 1;
  }
  return [...parts, text.slice(offset)].filter((part) => part !== "");
}

/** An expression may hold braces of its own, in maps and in strings. */
function closingBrace(text: string, start: number): number | undefined {
  let depth = 0;
  let quote = "";
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (quote) {
      if (character === "\\") index++;
      else if (character === quote) quote = "";
    } else if (character === '"' || character === "'") quote = character;
    else if (character === "{") depth++;
    else if (character === "}" && depth-- === 0) return index;
  }
  return undefined;
}
