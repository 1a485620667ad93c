// Lowers limits and breakers, which both choose calls and watch them over a window.

import type { Breaker, FieldRef, Limit } from "../../runtime/policy-info.js";
import { child, type YamlNode } from "../parse/node.js";
import { readField } from "./field.js";
import type { Scope } from "./scope.js";
import { readSelector } from "./selector.js";
import { countOf, decimalOf, keySpan, mapsOf, readDurationMs, readFraction, textOf, textsOf } from "./values.js";

/** Keeps the first failure of a quiet hour from tripping a breaker. */
const DEFAULT_MIN_CALLS = 10;

export function readLimits(scope: Scope): Limit[] {
  return mapsOf(child(scope.layer.node, "limits")).map((node) => {
    const max = child(node, "max");
    if (max && !child(node, "sum") && (countOf(max) ?? 0) % 1 > 0) {
      scope.report(max.span, "a count of calls must be a whole number", "to cap an amount, name its field under `sum`");
    }
    return {
      id: claimId("limit", node, scope),
      selector: scope.registry.addSelector(readSelector(node, scope)),
      per: readFields(child(node, "per"), scope),
      sum: readFields(child(node, "sum"), scope)[0],
      max: decimalOf(max) ?? "0",
      windowMs: readDurationMs(child(node, "window"), scope.report),
    };
  });
}

export function readBreakers(scope: Scope): Breaker[] {
  return mapsOf(child(scope.layer.node, "breakers")).map((node) => ({
    id: claimId("breaker", node, scope),
    selector: scope.registry.addSelector(readSelector(node, scope)),
    windowMs: readDurationMs(child(node, "window"), scope.report) ?? 0,
    trip: readTrip(node, scope),
  }));
}

function readTrip(node: YamlNode, scope: Scope): Breaker["trip"] {
  const has = (key: string) => child(node, key) !== undefined;
  const help = "a breaker takes either `errorRate` (and `minCalls`), or `sum` and `max`";
  if (!has("errorRate") && !(has("sum") && has("max"))) scope.report(node.span, "nothing trips this breaker", help);
  for (const key of (has("errorRate") ? ["sum", "max"] : ["minCalls"]).filter(has)) {
    scope.report(keySpan(node, key), `\`${key}\` does not apply to this kind of breaker`, help);
  }
  const [sum] = readFields(child(node, "sum"), scope);
  if (sum) return { kind: "spend", sum, max: decimalOf(child(node, "max")) ?? "0" };
  return {
    kind: "errors",
    rate: readFraction(child(node, "errorRate"), scope.report) ?? 0,
    minCalls: countOf(child(node, "minCalls")) ?? DEFAULT_MIN_CALLS,
  };
}

function claimId(noun: string, node: YamlNode, { registry }: Scope): string {
  const id = textOf(child(node, "id"));
  return id ? registry.claim(noun, id) : "";
}

function readFields(node: YamlNode | undefined, { registry, report }: Scope): FieldRef[] {
  const fields = textsOf(node).flatMap((source) => readField(source, report) ?? []);
  return fields.map((field) => registry.addField(field));
}
