// Drafts a policy from what a server offers: tool-list.ts or openapi.ts reads it, classify.ts proposes classes,
// and this file writes the YAML.

import { MAX_FILE_LENGTH } from "../parse/index.js";
import { classify, type Proposal, sharedPrefix } from "./classify.js";
import { DraftError, listOf, mapOf, textOf } from "./data.js";
import { type Offer, type OfferedTool, TOO_LARGE } from "./offer.js";
import { commentText, entryLines, scalarText } from "./yaml-text.js";

export { toolMatches } from "../tables/tool-pattern.js";
export { DraftError, parseData } from "./data.js";
export { readOpenApi } from "./openapi.js";
export { readToolList } from "./tool-list.js";

export interface Draft {
  text: string;
  /** How many tools are allowed unattended. */
  reads: number;
}

const OPENING = `# A draft: reads are allowed, writes wait for a person, and a tool that is not listed is blocked.
#
# Each class is a guess from names, methods and hints that the server wrote, and a server can lie.
#   1. Check that every tool of class \`observe\` only reads. Those run unattended.
#   2. Rewrite each \`misuse\`, and give \`idempotency\` the fields that name one effect, such as [args.order_id].
#   3. Above the rule \`writes\`, add rules for the writes that may run unattended, and add limits on them.`;

const RULES = `rules:
  - id: reads
    class: observe
    action: allow

  - id: writes
    class: [annotate, adjust, financial, destructive]
    action: escalate
    reason: A person approves this before it runs.`;

const KEY_ARGUMENT = /^(idempotency_?(key|token)|client_?(request_?)?token)$/i;

export function draftPolicy({ title, tools, omitted, notes }: Offer): Draft {
  const prefix = sharedPrefix(tools);
  const proposals = tools.map((tool) => ({ tool, proposal: classify(tool, prefix) }));
  const remarks = [
    ...notes,
    ...omitted.map(({ name, reason }) => `Left out, and so blocked: ${name}, since ${reason}.`),
  ];
  const sections = [
    OPENING,
    remarks.map(commentText).join("\n"),
    title?.trim() && `name: ${scalarText(title.trim())}`,
    RULES,
    tools.length > 0 &&
      `tools:\n${proposals.map(({ tool, proposal }) => manifestLines(tool, proposal).join("\n")).join("\n\n")}`,
  ];
  const text = `${sections.filter(Boolean).join("\n\n")}\n`;
  if (Buffer.byteLength(text) > MAX_FILE_LENGTH) throw new DraftError(TOO_LARGE);
  return { text, reads: proposals.filter(({ proposal }) => proposal.class === "observe").length };
}

function manifestLines(tool: OfferedTool, proposal: Proposal): string[] {
  const { name, description, args, http, fingerprint } = tool;
  const isRead = proposal.class === "observe";
  const notes = [...tool.notes];
  if (isRead && Object.keys(mapOf(args.properties)).some((key) => /^ur[il]s?$/i.test(key))) {
    notes.push("A URL can carry data out. Consider a rule with a `host` test.");
  }
  const key = listOf(args.required).find((argument) => KEY_ARGUMENT.test(textOf(argument)));
  const keys = {
    irreversible: proposal.class === "adjust" && proposal.misuse ? true : undefined,
    misuse: proposal.misuse,
    // Never `none`: that a write is harmless to repeat would be the server's word alone.
    idempotency: isRead ? undefined : key ? [`args.${key}`] : "repeat",
    http: http && `${http.method} ${http.path}`,
    description: description || undefined,
    fingerprint,
    args,
  };
  return [
    ...notes.map((note) => `  ${commentText(note)}`),
    `  ${scalarText(name)}:`,
    `    class: ${proposal.class} ${commentText(`since ${proposal.why}`)}`,
    ...Object.entries(keys).flatMap(([key, value]) => (value === undefined ? [] : entryLines(key, value, "    "))),
  ];
}
