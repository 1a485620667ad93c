// The sections that have one value for the whole policy. Each takes the strictest of its layers.

import Big from "big.js";
import type { Budgets, Cooldown } from "../../runtime/policy-info.js";
import { placeOf } from "../diagnostic.js";
import type { CheckedPolicy } from "../model.js";
import { child } from "../parse/node.js";
import type { Report } from "../source.js";
import { readField } from "./field.js";
import type { LayerFile } from "./layers.js";
import { COOLDOWN_CAUSES, countOf, decimalOf, readDurationMs, TOOL_CLASSES, textsOf, wordsOf } from "./values.js";

export function readBudgets(layers: LayerFile[], report: Report): Budgets {
  const all = (key: string) => layers.flatMap(({ node }) => child(child(node, "budgets"), key) ?? []);
  const least = (values: (number | undefined)[]) => values.toSorted((a = 0, b = 0) => a - b)[0];
  const costs = all("cost").flatMap((node) => decimalOf(node) ?? []);
  return {
    calls: least(all("calls").map(countOf)),
    writes: least(all("writes").map(countOf)),
    tokens: least(all("tokens").map(countOf)),
    cost: costs.sort((a, b) => new Big(a).cmp(b))[0],
    durationMs: least(all("duration").map((node) => readDurationMs(node, report))),
    idleMs: readIdleMs(layers, report),
  };
}

/** A fresh session refills every budget, so here the longest pause is the strictest, and none is stricter still. */
function readIdleMs(layers: LayerFile[], report: Report): number | undefined {
  const idleOf = ({ node }: LayerFile) => child(child(node, "budgets"), "idle");
  const pauseOf = (layer: LayerFile) => readDurationMs(idleOf(layer), report);
  for (const layer of layers) {
    const idle = idleOf(layer);
    if (!idle) continue;
    for (const other of layers) {
      const budgets = child(other.node, "budgets");
      const isBuiltOnIt = other.bases.has(layer);
      if (budgets && !isBuiltOnIt && (pauseOf(other) ?? Infinity) > (pauseOf(layer) ?? Infinity)) {
        const message = "this `idle` would refill another layer's budgets sooner than that layer allows";
        report(idle.span, message, `those budgets are at ${placeOf(budgets.span)}`);
      }
    }
  }
  const pauses = layers.flatMap((layer) => pauseOf(layer) ?? []);
  return pauses.length > 0 ? Math.max(...pauses) : undefined;
}

export function readCooldown(layers: LayerFile[]): Cooldown | undefined {
  const sections = layers.flatMap(({ node }) => child(node, "cooldown") ?? []);
  const listed = <Word extends string>(key: string, known: readonly Word[]) =>
    known.filter((word) => sections.some((node) => !child(node, key) || wordsOf(child(node, key), [word]).length > 0));
  return sections.length > 0
    ? { classes: listed("classes", TOOL_CLASSES), on: listed("on", COOLDOWN_CAUSES) }
    : undefined;
}

export function readRedact(layers: LayerFile[], report: Report): CheckedPolicy["redact"] {
  const written = layers.flatMap(({ node }) => textsOf(child(node, "redact")));
  const isField = (text: string) => /[.[]/.test(text);
  for (const { text, span } of written) {
    if (!isField(text) && /[*,]/.test(text)) {
      report(span, `\`${text}\` would be read as the name of one key`, "list each key by its whole name");
    }
  }
  return {
    fields: written.flatMap((source) => {
      const field = isField(source.text) && readField(source, report);
      return field ? [{ ...field, span: source.span }] : [];
    }),
    keys: [...new Set(written.map(({ text }) => text).filter((text) => !isField(text)))],
  };
}
