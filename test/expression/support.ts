import { readPolicy } from "../../compiler/check/index.js";
import { locate, PolicyError } from "../../compiler/diagnostic.js";
import { policyFrom } from "../support/policy.js";

/** For each expression, a function from a call's parts to its value as canonical JSON, or undefined if it has none. */
export function evaluatorsFor(expressions, rest = {}) {
  const remember = Object.fromEntries(expressions.map((expression, index) => [`value${index}`, expression]));
  const policy = policyFrom({ ...rest, tools: { t: { class: "observe", remember } }, rules: [] });
  return policy.info.manifests[0].remember.map(({ value }) => (parts = {}) => {
    const texts = Object.entries(parts).map(([name, part]) => [
      name,
      typeof part === "string" ? part : JSON.stringify(part),
    ]);
    return policy.inspect({ tool: "t", ...Object.fromEntries(texts) }, (call) => {
      if (call.fault) throw new Error(call.fault.reason);
      return call.value(value);
    });
  });
}

export function evaluate(expression, parts = {}, rest = {}) {
  return evaluatorsFor([expression], rest)[0](parts);
}

/** Each mistake in a policy, with the text that it underlines. */
export function mistakesIn(text) {
  try {
    readPolicy({ name: "policy.yaml", text });
    return [];
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    return error.diagnostics.map(({ span, message, help }) => ({
      ...locate(span),
      underlined: span.file.text.slice(span.start, span.end),
      message,
      help,
    }));
  }
}
