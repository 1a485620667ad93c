// Compares a policy's manifests with what their server offers now.

import type { Manifest } from "../../runtime/policy-info.js";
import { isToolPattern, toolMatches } from "../tables/tool-pattern.js";
import { classify, sharedPrefix } from "./classify.js";
import { canonicalText, isMap, mapOf, parseJson } from "./data.js";
import type { Offer, OfferedTool } from "./offer.js";

export interface ToolChange {
  tool: string;
  /** `gone` is a manifest whose tool this server lacks, or offers in a form that no manifest can describe. */
  change: "new" | "changed" | "gone";
  details: string[];
  /** Putting it in the manifest accepts the tool as it now is. */
  fingerprint?: string;
}

const MAX_DETAILS = 12;

export function compareTools(manifests: Manifest[], { tools, omitted }: Offer): ToolChange[] {
  const named = new Map(manifests.filter(({ tool }) => !isToolPattern(tool)).map((one) => [one.tool, one]));
  const patterns = manifests.filter(({ tool }) => isToolPattern(tool));
  const prefix = sharedPrefix(tools);
  const changes = tools.flatMap((tool): ToolChange[] => {
    const manifest = named.get(tool.name) ?? patterns.find((one) => toolMatches(one.tool, tool.name));
    // The author has seen this very definition, so whatever else differs is the author's own edit.
    if (manifest?.fingerprint === tool.fingerprint) return [];
    const proposal = classify(tool, prefix);
    if (!manifest) return [{ tool: tool.name, change: "new", details: [`it looks like \`${proposal.class}\``] }];

    const details = differences(manifest, tool);
    if (manifest.class === "observe" && proposal.isWrite)
      details.unshift(`it is \`observe\` here, but ${proposal.why}`);
    if (details.length === 0 && manifest.fingerprint) details.push("its fingerprint differs");
    if (details.length > MAX_DETAILS) details.splice(MAX_DETAILS, Infinity, `${details.length - MAX_DETAILS} more`);
    const fingerprint = named.has(tool.name) ? tool.fingerprint : undefined;
    return details.length > 0 ? [{ tool: tool.name, change: "changed", details, fingerprint }] : [];
  });
  for (const { name } of tools) named.delete(name);
  const reasons = new Map(omitted.map(({ name, reason }) => [name, reason]));
  const gone = (tool: string): ToolChange => ({ tool, change: "gone", details: [reasons.get(tool) ?? []].flat() });
  return [...changes, ...Array.from(named.keys(), gone)];
}

function differences({ argsSchema, description, http, fingerprint }: Manifest, tool: OfferedTool): string[] {
  // Without a fingerprint, the manifest's wording is its author's own.
  const found = argsSchema
    ? schemaDifferences(parseJson(argsSchema), tool.args, "args", fingerprint !== undefined)
    : [];
  if (fingerprint && description && description !== tool.description) found.unshift("its description differs");
  if (tool.http && canonicalText(http ?? null) !== canonicalText(tool.http)) {
    found.unshift(`its request is \`${tool.http.method} ${tool.http.path}\``);
  }
  return found;
}

function schemaDifferences(ours: unknown, theirs: unknown, place: string, withProse: boolean): string[] {
  if (!isMap(ours) || !isMap(theirs)) return isSame(ours, theirs) ? [] : [`${place} differs`];
  return keysOf(ours, theirs).flatMap((keyword) => {
    const [before, after] = [ours[keyword], theirs[keyword]];
    if (keyword === "properties" || keyword === "$defs") {
      return keysOf(mapOf(before), mapOf(after)).flatMap((name) => {
        const inner = keyword === "$defs" ? name : `${place}.${name}`;
        if (!Object.hasOwn(mapOf(before), name)) return [`${inner} is new`];
        if (!Object.hasOwn(mapOf(after), name)) return [`${inner} is gone`];
        return schemaDifferences(mapOf(before)[name], mapOf(after)[name], inner, withProse);
      });
    }
    if (keyword === "items" && before && after) return schemaDifferences(before, after, `${place}[]`, withProse);
    const isProse = keyword === "description" || keyword === "default";
    const isImplied = keyword === "type" && place === "args";
    if (isImplied || (isProse && !withProse) || isSame(before, after)) return [];
    const shown = after === undefined ? "absent" : canonicalText(after);
    return [`\`${keyword}\` of ${place} ${isProse || shown.length > 100 ? "differs" : `is ${shown} on the server`}`];
  });
}

function keysOf(a: object, b: object): string[] {
  return [...new Set([...Object.keys(a), ...Object.keys(b)])];
}

/** The order of a list, such as `required` or `enum`, does not count. */
function isSame(a: unknown, b: unknown): boolean {
  const text = (value: unknown) =>
    Array.isArray(value) ? `[${value.map(canonicalText).sort()}]` : canonicalText(value);
  return text(a ?? []) === text(b ?? []);
}
