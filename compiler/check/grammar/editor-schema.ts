import * as z from "zod";
import { policyGrammar } from "./policy.js";

/** The shape of a policy as a JSON Schema, in the draft that editors support best. The build writes it to a file. */
export function editorSchema(): object {
  return z.toJSONSchema(policyGrammar, { target: "draft-7", io: "input" });
}
