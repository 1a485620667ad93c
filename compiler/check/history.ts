// The lists under `history`: who adds to them, and who reads them.

import type { Remembered } from "../../runtime/policy-info.js";
import { didYouMean, placeOf } from "../diagnostic.js";
import type { Condition, Tool } from "../model.js";
import { child, entriesOf, type YamlNode } from "../parse/node.js";
import type { Report, Span } from "../source.js";
import type { LayerFile } from "./layers.js";
import type { Scope } from "./scope.js";
import { namedEntries, textOf } from "./values.js";

const KEPT_BY_THE_GUARD = ["tools", "attempted", "running", "plan"];

export function readRemembered(node: YamlNode | undefined, tool: Tool, scope: Scope): Remembered[] {
  return namedEntries(node, scope.report).flatMap(([name, entry]): Remembered[] => {
    const source = textOf(entry.value);
    const schemas = tool.schema && [tool.schema];
    const expression = source && scope.expressions.check(source, { roots: ["result", "isError"], schemas });
    if (!expression) return [];
    const needsAnswer = expression.roots.has("result") || expression.roots.has("isError");
    return [{ name, value: scope.registry.addExpression(expression), on: needsAnswer ? "success" : "admission" }];
  });
}

export function checkHistory(layers: LayerFile[], conditions: Condition[], report: Report): void {
  const owners = new Map<string, { name: string; layer: LayerFile; span: Span }>();
  for (const layer of layers) {
    const manifests = entriesOf(child(layer.node, "tools"));
    for (const [name, { keySpan }] of manifests.flatMap(([, { value }]) => entriesOf(child(value, "remember")))) {
      // A field is unknown when a key beside it differs only in letter case.
      const folded = name.toUpperCase().toLowerCase();
      const owner = owners.get(folded) ?? { name, layer, span: keySpan };
      owners.set(folded, owner);
      if (KEPT_BY_THE_GUARD.includes(folded)) {
        report(keySpan, `\`history.${folded}\` is kept by the guard`, "choose another name");
      } else if (owner.name !== name) {
        report(keySpan, `\`${name}\` and \`${owner.name}\` differ only in letter case`, "spell them alike");
      } else if (owner.layer !== layer) {
        // The other layer's allow rules may trust what is in its list.
        const help = `it is filled at ${placeOf(owner.span)}; choose another name`;
        report(keySpan, `\`history.${name}\` belongs to another layer`, help);
      }
    }
  }
  // A missing list is empty, so a misspelt one would switch a block rule off. Others may come from the host.
  const known = new Set([...KEPT_BY_THE_GUARD, ...[...owners.values()].map(({ name }) => name)]);
  for (const { name, span } of conditions.flatMap(listsReadBy)) {
    const help = known.has(name) ? undefined : didYouMean(name, known);
    if (help) report(span, `nothing is remembered in \`history.${name}\``, help);
  }
}

function listsReadBy(condition: Condition): { name: string; span: Span }[] {
  switch (condition.kind) {
    case "field":
      return condition.field.root === "history" ? [{ name: `${condition.field.steps[0]}`, span: condition.span }] : [];
    case "if":
      return [...condition.expression.history].map((name) => ({ name, span: condition.expression.source.span }));
    case "not":
      return listsReadBy(condition.condition);
    case "after":
      return [];
    default:
      return condition.conditions.flatMap(listsReadBy);
  }
}
