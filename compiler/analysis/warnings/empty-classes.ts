// Only a manifest gives a tool its class. A promise about a class with no tools is proved, and protects nothing.

import type { Diagnostic } from "../../diagnostic.js";
import type { CheckedPolicy, Selector } from "../../model.js";
import { audiencesOf, toolFormula } from "../../tables/audience.js";

export function emptyClasses(policy: CheckedPolicy): Diagnostic[] {
  const { promises, selectors, info } = policy;
  const audiences = audiencesOf(
    policy,
    promises.flatMap(({ tools }) => tools),
  );
  const entries = [
    ...promises.map((promise) => [promise, `promise \`${promise.id}\` has nothing to prove`] as const),
    ...info.limits.map(
      ({ id, selector }) => [selectors[selector] as Selector, `limit \`${id}\` counts nothing`] as const,
    ),
  ];
  return entries.flatMap(([selector, subject]): Diagnostic[] => {
    const { tools, classes, span } = selector;
    if (classes.length === 0 || audiences.some((audience) => toolFormula(selector, audience))) return [];
    const named = classes.map((name) => `\`${name}\``).join(" or ");
    const message = `${subject}: ${tools.length > 0 ? "none of its tools" : "no tool"} has the class ${named}`;
    return [
      { severity: "warning", span, message, help: "give the tools that it is meant for that `class` under `tools`" },
    ];
  });
}
