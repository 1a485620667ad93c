import { policyFrom } from "../support/policy.js";

/** A function from a text to whether each group of patterns matches it, as the kernel finds. */
export function matcherFor(groups) {
  const rules = groups.map((patterns) => ({
    tool: "t",
    action: "allow",
    when: { any: patterns.map(({ kind, text, ignoreCase }) => ({ "args.text": { [kind]: text, ignoreCase } })) },
  }));
  const policy = policyFrom({ rules });
  return (text) => policy.explain({ tool: "t", args: { text } }).walks[0].rules.map(({ result }) => result === "true");
}
