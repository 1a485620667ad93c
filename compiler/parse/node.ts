// YAML as plain data that remembers where it stood. Aliases and merge keys are already resolved.

import type { Decimal } from "../model.js";
import type { Span } from "../source.js";

export type YamlNode = YamlMap | YamlList | YamlScalar;

export interface YamlMap {
  kind: "map";
  /** In the order written. */
  entries: Map<string, YamlEntry>;
  span: Span;
}

export interface YamlEntry {
  keySpan: Span;
  value: YamlNode;
}

export interface YamlList {
  kind: "list";
  items: YamlNode[];
  span: Span;
}

/** The span of quoted text leaves out the quotes, and that of a block of text its `|` or `>` line. */
export type YamlScalar =
  | { kind: "text"; value: string; span: Span }
  | { kind: "number"; value: Decimal; span: Span }
  | { kind: "boolean"; value: boolean; span: Span }
  | { kind: "null"; span: Span };

/** The node as JSON text, with every digit of its numbers. */
export function toJsonText(node: YamlNode): string {
  switch (node.kind) {
    case "map":
      return `{${[...node.entries].map(([key, { value }]) => `${JSON.stringify(key)}:${toJsonText(value)}`).join(",")}}`;
    case "list":
      return `[${node.items.map(toJsonText).join(",")}]`;
    case "number":
      return node.value;
    case "null":
      return "null";
    default:
      return JSON.stringify(node.value);
  }
}

/** The node as JavaScript data, to check its shape. Numbers are rounded, so take their values from the node. */
export function toPlain(node: YamlNode): unknown {
  switch (node.kind) {
    case "map":
      return Object.fromEntries([...node.entries].map(([key, { value }]) => [key, toPlain(value)]));
    case "list":
      return node.items.map(toPlain);
    case "number":
      return Math.min(Math.max(Number(node.value), -Number.MAX_VALUE), Number.MAX_VALUE);
    case "null":
      return null;
    default:
      return node.value;
  }
}

/** The value under a key, if the node is a map that has it. */
export function child(node: YamlNode | undefined, key: string): YamlNode | undefined {
  return node?.kind === "map" ? node.entries.get(key)?.value : undefined;
}

/** The items of a list. A lone value is a list of one, and a missing one is empty. */
export function itemsOf(node: YamlNode | undefined): YamlNode[] {
  if (!node) return [];
  return node.kind === "list" ? node.items : [node];
}

/** The entries of a map, and none for anything else. */
export function entriesOf(node: YamlNode | undefined): [string, YamlEntry][] {
  return node?.kind === "map" ? [...node.entries] : [];
}
