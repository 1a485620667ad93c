import { JsonView } from "../assembly/layout/abi.js";
import { MAX_CALL_BYTES } from "../assembly/layout/value.js";
import type { Decision, JsonSource } from "./decision.js";
import type { Kernel } from "./kernel.js";
import { JsonError, type JsonReader } from "./policy.js";

/** assembly/json/view.ts says how the pieces come back. */
export function jsonReader(withKernel: (use: (kernel: Kernel) => string) => string): JsonReader {
  const read = (json: JsonSource, view: JsonView): string =>
    withKernel((kernel) => {
      const length = kernel.write(json);
      if (length > MAX_CALL_BYTES) throw new JsonError("too_large", `The JSON is over ${MAX_CALL_BYTES >> 20} MiB.`);
      const text = kernel.exports.read_json(length, view);
      if (text) return kernel.text(text);
      const { code, reason }: Decision = JSON.parse(kernel.text(kernel.exports.decision()));
      throw new JsonError(code === "too_large" ? code : "invalid_call", reason);
    });

  const pieces = (json: JsonSource, view: JsonView, type: string): string[] => {
    const [opening, ...lines] = read(json, view).split("\n");
    if (!opening) throw new JsonError("invalid_call", `The JSON must be ${type}.`);
    return lines;
  };

  return {
    canonical: (json) => read(json, JsonView.Canonical),
    items: (json) => pieces(json, JsonView.Items, "a list"),
    members(json) {
      const lines = pieces(json, JsonView.Members, "an object");
      const members = new Map<string, string>();
      for (let index = 0; index < lines.length; index += 2) {
        members.set(JSON.parse(lines[index] as string), lines[index + 1] as string);
      }
      return members;
    },
  };
}
