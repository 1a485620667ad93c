import type { StructuredKind } from "../model.js";
import { glob } from "./glob.js";
import type { StructuredTest } from "./structured.js";

export const structuredTests: Partial<Record<StructuredKind, StructuredTest>> = { glob };
