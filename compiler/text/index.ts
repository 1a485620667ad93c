import type { StructuredKind } from "../model.js";
import { glob } from "./glob.js";
import { emailDomain, host } from "./host.js";
import { command, sets, writes } from "./shell/command.js";
import { sql } from "./sql/index.js";
import type { StructuredTest } from "./structured.js";
import { url } from "./url.js";

export const structuredTests: Record<StructuredKind, StructuredTest> = {
  glob,
  command,
  writes,
  touches: glob,
  sets,
  sql,
  host,
  url,
  emailDomain,
};
