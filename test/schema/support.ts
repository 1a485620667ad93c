import { policyFrom } from "../support/policy.js";

/** A function from arguments, as an object or as JSON text, to the decision under a tool's schema. */
export function toolWith(args) {
  const schema = typeof args === "string" ? args : JSON.stringify(args);
  const policy = policyFrom(
    `tools:\n  t:\n    class: observe\n    args: ${schema}\nrules: [{ tool: t, action: allow }]`,
  );
  return (value) =>
    policy.evaluate(typeof value === "string" ? `{"tool":"t","args":${value}}` : { tool: "t", args: value });
}
