import type { Field } from "./model.js";

/** A field as a policy spells it: `args.items[0]["a.b"]`. Equal fields have equal names. */
export function fieldName(field: Field): string {
  return field.root + field.steps.map(stepName).join("");
}

function stepName(step: string | number): string {
  return typeof step === "string" && /^[\p{L}_][\p{L}\p{N}_-]*$/u.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}
