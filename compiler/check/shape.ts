// Checks nodes against a zod schema, and words zod's findings for the author of the file.

import * as z from "zod";
import { didYouMean } from "../diagnostic.js";
import { child, toPlain, type YamlNode } from "../parse/node.js";
import type { Report, Span } from "../source.js";
import { keySpan } from "./values.js";

type Issue = z.core.$ZodIssue;

/** Wording of the caller's own for a finding. `known` lists the keys that would have been right. */
export interface ShapeAdvice {
  /** Whether findings at this path would only mislead. */
  isExempt?(path: PropertyKey[]): boolean;
  unknownKey(key: string, known: string[], path: PropertyKey[]): { message: string; help?: string };
  wrongKind(node: YamlNode, path: PropertyKey[]): string | undefined;
}

const KIND_NAMES: Record<string, string> = {
  string: "text",
  text: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  list: "a list",
  object: "a map",
  record: "a map",
  map: "a map",
  null: "nothing",
};

/** Reports each way in which the node does not fit. True if it fits. */
export function checkShape(schema: z.ZodType, root: YamlNode, report: Report, advice?: ShapeAdvice): boolean {
  const knownKeys = new WeakMap<object, string[]>();
  const result = schema.safeParse(toPlain(root), {
    // An empty message marks an issue that the schema has no wording of its own for.
    error: (issue) => {
      if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
        knownKeys.set(issue.keys, Object.keys(issue.inst.shape));
      }
      return "";
    },
  });
  const issues = (result.error?.issues ?? [])
    .flatMap((issue) => narrow(issue, []))
    .filter(({ path }) => !advice?.isExempt?.(path));
  // A key that is only misspelt is not also missing.
  const suggested = new Map<YamlNode, string>();

  for (const issue of issues) {
    if (issue.code !== "unrecognized_keys") continue;
    const { node = root } = follow(root, issue.path);
    const known = knownKeys.get(issue.keys) ?? [];
    for (const key of issue.keys) {
      const { message, help } = advice?.unknownKey(key, known, issue.path) ?? unknownKey(key, known);
      suggested.set(node, `${suggested.get(node) ?? ""}${help}`);
      report(keySpan(node, key), message, help);
    }
  }
  for (const issue of issues) {
    if (issue.code === "unrecognized_keys") continue;
    const { node, owner, ownerSpan } = follow(root, issue.path);
    const key = String(issue.path.at(-1));
    if (node) {
      const help = advice?.wrongKind(node, issue.path) ?? helpFor(issue, node);
      report(node.span, issue.message || describe(issue, node), help);
    } else if (!suggested.get(owner)?.includes(`did you mean \`${key}\``)) {
      report(
        ownerSpan,
        `\`${key}\` is missing`,
        issue.code === "invalid_value" ? `it is ${expected(issue)}` : undefined,
      );
    }
  }
  return result.success;
}

export function unknownKey(key: string, known: string[], noun = "key"): { message: string; help: string } {
  const help = didYouMean(key, known) ?? `the ${noun}s here are ${known.map((word) => `\`${word}\``).join(", ")}`;
  return { message: `unknown ${noun} \`${key}\``, help };
}

/** Replaces a failed union by the findings of the choice that the author was evidently writing. */
function narrow(issue: Issue, base: PropertyKey[]): Issue[] {
  const path = [...base, ...issue.path];
  const meant = issue.code === "invalid_union" && issue.errors.find((choice) => !choice.some(isOtherKind));
  return meant ? meant.flatMap((inner) => narrow(inner, path)) : [{ ...issue, path }];
}

function isOtherKind(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_union") return issue.errors.every((choice) => choice.some(isOtherKind));
  return issue.code === "invalid_type" || issue.code === "invalid_value";
}

/** The node at a path, with the node that holds it and the best place to point at that one. */
function follow(root: YamlNode, path: PropertyKey[]): { node?: YamlNode; owner: YamlNode; ownerSpan: Span } {
  let [node, span]: [YamlNode | undefined, Span] = [root, root.span];
  let [owner, ownerSpan] = [root, root.span];
  for (const step of path) {
    if (!node) break;
    [owner, ownerSpan] = [node, span];
    node = owner.kind === "list" ? owner.items[Number(step)] : child(owner, String(step));
    span = owner.kind === "list" && node ? node.span : keySpan(owner, String(step));
  }
  return { node, owner, ownerSpan };
}

function describe(issue: Issue, node: YamlNode): string {
  if (issue.code === "too_small") {
    return node.kind === "number" ? `this must be at least ${issue.minimum}` : "this must not be empty";
  }
  if (issue.code === "too_big") return `this must be at most ${issue.maximum}`;
  const found = "value" in node && `${node.value}`.length < 40 ? `\`${node.value}\`` : KIND_NAMES[node.kind];
  return `expected ${expected(issue)}, but found ${found}`;
}

function expected(issue: Issue): string {
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(new Set(choices(issue)));
}

function choices(issue: Issue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flat().flatMap(choices);
  if (issue.code === "invalid_value") return issue.values.map((value) => `\`${String(value)}\``);
  return [issue.code === "invalid_type" ? (KIND_NAMES[issue.expected] ?? issue.expected) : "another form"];
}

function helpFor(issue: Issue, node: YamlNode): string | undefined {
  const wanted = choices(issue);
  if (node.kind === "null") return "give it a value, or remove it";
  if (wanted.includes("text") && "value" in node) return `put it in quotes: "${node.value}"`;
  if (wanted.includes("a list") && node.kind === "map") return "start each item of the list with `- `";
  if (node.kind !== "text") return undefined;
  if (wanted.includes("a number")) return "write it in plain digits, with no quotes, separators or unit";
  if (wanted.includes("true or false")) return "write `true` or `false`, with no quotes";
  const words = wanted.flatMap((choice) => /^`(.*)`$/.exec(choice)?.[1] ?? []);
  return didYouMean(node.value, words) ?? (wanted.join() === "a list" ? `write \`[${node.value}]\`` : undefined);
}
