// Mistakes that lie in the tests on one field.

import { type Diagnostic, didYouMean } from "../../diagnostic.js";
import { fieldName } from "../../field.js";
import type { Condition, Field, Selector, Test, Tool } from "../../model.js";
import { admitsField, declaresField } from "../../schema/index.js";
import { listedNames, withBranches } from "../../schema/model.js";
import type { Span } from "../../source.js";
import { type Audience, toolFormula } from "../../tables/audience.js";
import { atomsOf, lowerCondition } from "../../tables/formula.js";
import { verityOf } from "../claims/formula.js";
import { type Budget, CallSpace } from "../space.js";

export type FieldCondition = Extract<Condition, { kind: "field" }>;

export function fieldConditions(condition: Condition): FieldCondition[] {
  if (condition.kind === "field") return [condition];
  if (condition.kind === "not") return fieldConditions(condition.condition);
  return "conditions" in condition ? condition.conditions.flatMap(fieldConditions) : [];
}

/** The tests with no others inside them. */
export function leafTests(test: Test): Test[] {
  return "tests" in test ? test.tests.flatMap(leafTests) : "test" in test ? leafTests(test.test) : [test];
}

export function contradiction(condition: FieldCondition, budget: Budget): Diagnostic | undefined {
  const formula = lowerCondition(condition, () => false);
  if (atomsOf(formula).length < 2) return undefined;
  const space = new CallSpace(budget);
  if (space.allows([verityOf(space, formula).isTrue]).kind !== "none") return undefined;
  return {
    severity: "warning",
    span: condition.span,
    message: `the tests on \`${fieldName(condition.field)}\` contradict each other: no value passes them all`,
    help: "all the tests on a field must hold; for alternatives, use `any`",
  };
}

/** The manifests of the tools that a selector is for, if it is known of each what arguments it takes. */
export function schemasFor(selector: Selector, audiences: Audience[]): Tool[] {
  // The guard runs no tool without a manifest, so a pattern is held only against those that have one.
  const tools = audiences.filter((audience) => (audience.name ?? audience.manifest) && toolFormula(selector, audience));
  return tools.every(({ manifest }) => manifest?.schema) ? tools.flatMap(({ manifest }) => manifest ?? []) : [];
}

/** Where the schemas leave the field open, or tools yet to come may have it, only what looks like a slip is reported. */
export function lackingField(field: Field, span: Span, tools: Tool[], isForAnyTool = false): Diagnostic | undefined {
  const { root, steps } = field;
  const schemas = tools.flatMap(({ schema }) => schema ?? []);
  if (root !== "args" || schemas.length === 0 || schemas.some((schema) => declaresField(schema, steps)))
    return undefined;
  let parents = withBranches(schemas);
  let help: string | undefined;
  for (const step of steps) {
    const children = parents.flatMap(
      (parent) => (typeof step === "number" ? parent.items : parent.properties?.get(step)) ?? [],
    );
    const names = parents.flatMap(listedNames);
    if (typeof step === "string" && !names.includes(step)) help ??= didYouMean(step, names);
    parents = withBranches(children);
  }
  if (!help && (isForAnyTool || schemas.some((schema) => admitsField(schema, steps)))) return undefined;
  const names = [...new Set(tools.map(({ name }) => name))];
  const owner = names.length === 1 ? `the schema of \`${names[0]}\` has no` : "none of these tools' schemas has";
  help ??= "add it to the tool's `args`, or remove it here";
  return { severity: "warning", span, message: `${owner} \`${fieldName(field)}\``, help };
}
