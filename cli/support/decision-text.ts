import type { Decision } from "../../runtime/decision.js";
import { colorAction, colors } from "./color.js";
import { printable } from "./text.js";

/** A decision on one line, for people: the action, then the rule or the code that caused it, then the reason. */
export function describeDecision({ action, rule, code, reason }: Decision, actionWidth = 0): string {
  const cause = rule === null ? `(${code})` : code === "matched" ? rule : `${rule} (${code})`;
  return `${colorAction(action, action.padEnd(actionWidth))}  ${colors.bold(printable(cause))}  ${printable(reason)}`.trimEnd();
}

/** Lines up the actions of several decisions. */
export const ACTION_WIDTH = "escalate".length;
