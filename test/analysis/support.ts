import { diffPolicies } from "../../compiler/analysis/diff/index.js";
import { reviewPolicy } from "../../compiler/analysis/index.js";
import { readPolicy } from "../../compiler/check/index.js";

/** From YAML text, or from the same as an object. */
function checked(source) {
  return readPolicy({ name: "policy.yaml", text: typeof source === "string" ? source : JSON.stringify(source) });
}

export const review = (source) => reviewPolicy(checked(source));
export const diff = (before, after) => diffPolicies(checked(before), checked(after));

/** Rules for the tool `t`, named for their action and place: `allow1`, `block2`. Each is `[action, when, more]`. */
export function rules(...list) {
  return list.map(([action, when, more], index) => ({ id: `${action}${index + 1}`, tool: "t", action, when, ...more }));
}

/** A manifest for `t`. */
export function tools(args, more = {}) {
  return { t: { class: "adjust", idempotency: "none", args: args && { type: "object", ...args }, ...more } };
}
