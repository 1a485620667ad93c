import { policyFrom } from "../support/policy.js";

// Only an unreadable part leaves `sets` unknown.
const policy = policyFrom({
  rules: [
    { tool: "*", action: "block", when: { "args.line": { sets: "*" } } },
    { tool: "*", action: "block", when: { "args.line": { command: "*" } } },
  ],
});

/** Each part of a line as `explain` shows it, with its kind. */
export function explainParts(line, tool = "shell") {
  return policy.explain({ tool, args: { line } }).walks.map(({ part, rules: [sets, command] }) => ({
    text: part,
    kind: sets.result === "unknown" ? "unreadable" : command.result === "false" ? "other" : "command",
  }));
}

/** The parts' texts, with `?` for one that is unreadable. */
export function partsOf(line, tool) {
  return explainParts(line, tool).map(({ text, kind }) => (kind === "unreadable" ? "?" : text));
}
