// The package's main entry. It pulls in no compiler, and uses only what every JavaScript host has.

export type { Action, Call, CallInput, Decision, DecisionCode, JsonSource } from "./decision.js";
export { load, loadModule } from "./load.js";
export type { Explanation, Policy, RuleOutcome, Walk } from "./policy.js";
export type { Manifest, PolicyInfo, RuleInfo, ToolClass } from "./policy-info.js";
