// What a tool server offers, in one form for MCP and OpenAPI.

import { createHash } from "node:crypto";
import { MAX_FILE_LENGTH } from "../parse/index.js";
import { canonicalText, type DataMap, DraftError, Omission } from "./data.js";
import { fitToKernel } from "./fit.js";
import { standaloneSchema } from "./schema.js";

export interface Offer {
  title?: string;
  tools: OfferedTool[];
  /** Tools that no manifest can describe, and so stay blocked. */
  omitted: { name: string; reason: string }[];
  /** For the reader of the draft. */
  notes: string[];
  /** The characters in all definitions so far. Operations that share large schemas each get a copy. */
  size: number;
}

export interface OfferedTool {
  name: string;
  description: string;
  /** A schema that compiles. */
  args: DataMap;
  /** What the server says of itself. It is never enough to make a tool a read. */
  hints: { readOnly?: boolean; destructive?: boolean };
  http?: { method: string; path: string };
  /** Changes when the server's definition of the tool does. */
  fingerprint: string;
  notes: string[];
}

export const TOO_LARGE = "these tools are more than one policy can hold; choose those that you need with --only";

type Definition = Omit<OfferedTool, "fingerprint">;

/** Adds a tool to the offer, or the reason for leaving it out. Its `$ref`s point into `document`, or into its own schema. */
export function addTool(offer: Offer, name: string, define: () => Definition, document?: DataMap): void {
  try {
    const { notes, ...definition } = define();
    const { args, schemas } = standaloneSchema(definition.args, document, notes);
    const tool = { ...definition, args };
    const text = canonicalText(tool);
    offer.size += text.length;
    if (offer.size > MAX_FILE_LENGTH) throw new DraftError(TOO_LARGE);
    const fingerprint = `sha256:${createHash("sha256").update(text).digest("hex").slice(0, 32)}`;
    fitToKernel(args, schemas, notes);
    offer.tools.push({ ...tool, fingerprint, notes: [...new Set(notes)] });
  } catch (error) {
    if (!(error instanceof Omission)) throw error;
    offer.omitted.push({ name, reason: error.message });
  }
}
