import type { StructuredKind } from "../model.js";
import { glob } from "./glob.js";
import { emailDomain, host } from "./host.js";
import { sql } from "./sql/index.js";
import type { StructuredTest } from "./structured.js";
import { url } from "./url.js";

export const structuredTests: Partial<Record<StructuredKind, StructuredTest>> = { glob, sql, host, url, emailDomain };
