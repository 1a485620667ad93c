import { readPolicy } from "../../compiler/check/index.js";
import { buildImage } from "../../compiler/image/build.js";
import { prebuiltKernel } from "../../compiler/kernel.js";
import { loadModule } from "../../runtime/load.js";

/** A loaded policy, from YAML text or from the same as an object. */
export function policyFrom(source) {
  const text = typeof source === "string" ? source : JSON.stringify(source);
  return loadModule(prebuiltKernel(), buildImage(readPolicy({ name: "policy.yaml", text })));
}

/** A function from a call, without its tool, to what a rule's condition makes of it: "true", "false" or "unknown". */
export function conditionFrom(condition, rest = {}) {
  const policy = policyFrom({
    ...rest,
    rules: [
      { tool: "t", action: "block", ...condition },
      { tool: "t", action: "allow" },
    ],
  });
  return (call) => {
    const { action, code, reason } = policy.evaluate(typeof call === "string" ? call : { tool: "t", ...call });
    if (code !== "matched" && code !== "cannot_tell") throw new Error(`${code}: ${reason}`);
    return action === "allow" ? "false" : code === "matched" ? "true" : "unknown";
  };
}
