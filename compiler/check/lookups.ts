// Lowers a tool's lookups, and orders them so that each comes after the facts that it reads.

import type { Lookup } from "../../runtime/policy-info.js";
import { didYouMean } from "../diagnostic.js";
import { child, toJsonText, type YamlNode } from "../parse/node.js";
import type { Report, SourceText, Span } from "../source.js";
import type { ManifestIndex } from "./manifest-index.js";
import type { ExpressionPlace, Scope } from "./scope.js";
import { isPattern } from "./tool-pattern.js";
import { flagOf, namedEntries, textOf } from "./values.js";

/** Each is a request before every call of the tool. */
const MAX_LOOKUPS = 64;

interface PlacedLookup {
  lookup: Lookup;
  span: Span;
}

export function readLookups(node: YamlNode | undefined, scope: Scope, index: ManifestIndex): Lookup[] {
  const entries = namedEntries(node, scope.report);
  if (node && entries.length > MAX_LOOKUPS) {
    scope.report(node.span, `a tool can have at most ${MAX_LOOKUPS} lookups`);
    return [];
  }
  const names = entries.map(([name]) => name);
  const lookups = entries.map(([name, { keySpan, value }]) => ({
    lookup: readLookup(name, value, names, scope, index),
    span: keySpan,
  }));
  return inOrderOfNeed(lookups, scope.report);
}

function readLookup(name: string, node: YamlNode, names: string[], scope: Scope, index: ManifestIndex): Lookup {
  const needs = new Set<string>();
  const read = (value: YamlNode | undefined, place: ExpressionPlace) => {
    const isConstant = value?.kind === "number" || value?.kind === "boolean";
    const expression = scope.expression(
      isConstant ? { text: toJsonText(value), span: value.span } : textOf(value),
      place,
    );
    return scope.registry.addExpression(expression);
  };
  const tool = textOf(child(node, "tool"));
  if (tool) checkObserves(tool, index, scope.report);
  const args = namedEntries(child(node, "args"), scope.report).map(([key, { value }]) => [
    key,
    read(value, child(node, "each") ? "item" : "value"),
  ]);
  return {
    name,
    tool: tool?.text ?? "",
    args: Object.fromEntries(args),
    each: read(child(node, "each"), "each"),
    if: read(child(node, "if"), "condition"),
    needs: names.filter((other) => needs.has(other)),
    snapshot: flagOf(child(node, "snapshot")) ?? false,
    shared: flagOf(child(node, "shared")) ?? false,
  };
}

/** A lookup skips the rules, so it must be unable to change anything. */
function checkObserves({ text, span }: SourceText, index: ManifestIndex, report: Report): void {
  const tool = isPattern(text) ? undefined : index.find(text);
  if (!tool) {
    const help = didYouMean(text, index.names) ?? "declare it under `tools`, with `class: observe`";
    report(span, `the tool \`${text}\` has no manifest`, help);
  } else if (tool.class !== "observe") {
    report(span, `a lookup can only use an \`observe\` tool, and \`${text}\` is \`${tool.class}\``);
  }
}

function inOrderOfNeed(lookups: PlacedLookup[], report: Report): Lookup[] {
  const ordered = new Set<Lookup>();
  const visit = ({ lookup, span }: PlacedLookup, chain: string[]) => {
    if (ordered.has(lookup)) return;
    if (chain.includes(lookup.name)) {
      const cycle = [...chain.slice(chain.indexOf(lookup.name)), lookup.name];
      report(span, `these lookups need each other: ${cycle.join(" → ")}`);
      return;
    }
    for (const other of lookups) if (lookup.needs.includes(other.lookup.name)) visit(other, [...chain, lookup.name]);
    ordered.add(lookup);
  };
  for (const lookup of lookups) visit(lookup, []);
  return [...ordered];
}
