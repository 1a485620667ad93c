// Turns a tool call into a request to an existing API.
//
//   http: "POST /orders/{order_id}/refunds"  with  {"order_id": "A 1", "amount": 12.50}
//   →     POST /orders/A%201/refunds         with  {"amount":12.50}
//
// The model writes the values, so none may reach beyond its own place in the address.

import type { JsonReader } from "../policy.js";
import type { Manifest } from "../policy-info.js";

export interface MappedRequest {
  method: string;
  /** The path and the query, to follow the upstream's address. */
  target: string;
  body?: string;
}

/** A call that the tool's `http` mapping cannot carry. The message never quotes a value, which may be a secret. */
export class MappingError extends Error {
  constructor(
    readonly field: string,
    fault: string,
  ) {
    super(`${field} ${fault}.`);
  }
}

const PLACEHOLDER = /\{([^{}]+)\}/g;
const METHODS_WITHOUT_BODY = new Set(["GET", "HEAD", "DELETE"]);

export function mapRequest(tool: string, args: string, http: Manifest["http"], json: JsonReader): MappedRequest {
  if (!http) return { method: "POST", target: `/${pathSegment("tool", tool)}`, body: args };

  const values = json.members(args);
  const [pathTemplate = "", ...queryParts] = http.path.split("?");
  const path = fillPath(pathTemplate, values);
  const queryTemplate = [...new URLSearchParams(queryParts.join("?"))];
  const query = queryTemplate.flatMap(([key, template]) => fillQuery(key, template, values, json));

  const placed = new Set(Array.from(http.path.matchAll(PLACEHOLDER), ([, name]) => name));
  const others = [...values].filter(([name]) => !placed.has(name));
  let body: string | undefined;
  if (METHODS_WITHOUT_BODY.has(http.method)) {
    const mappedKeys = new Set(queryTemplate.map(([key]) => key.toLowerCase()));
    for (const [name, value] of others) {
      if (mappedKeys.has(name.toLowerCase())) throw new MappingError(`args.${name}`, "is set by the tool's address");
      query.push(...queryPairs(name, name, value, json));
    }
  } else {
    body = `{${others.map(([name, value]) => `${JSON.stringify(name)}:${value}`).join(",")}}`;
  }
  return { method: http.method, target: query.length > 0 ? `${path}?${query.join("&")}` : path, body };
}

function fillPath(template: string, values: Map<string, string>): string {
  return template.replace(PLACEHOLDER, (_, name: string) =>
    pathSegment(`args.${name}`, scalarText(name, values.get(name))),
  );
}

function pathSegment(field: string, text: string): string {
  // Many servers decode %2F before they route, so escaping a slash would not confine it.
  if (/[/\\]/.test(text)) throw new MappingError(field, "goes in the path of a URL, so it cannot hold a slash");
  // Some also drop what follows a semicolon.
  if (/^\.{0,2}(;|$)/.test(text))
    throw new MappingError(field, "goes in the path of a URL, so it cannot be empty, . or ..");
  return encodeURIComponent(text);
}

/** `key={name}` alone is optional, and repeats for a list. */
function fillQuery(key: string, template: string, values: Map<string, string>, json: JsonReader): string[] {
  const name = /^\{([^{}]+)\}$/.exec(template)?.[1];
  if (name !== undefined) return queryPairs(key, name, values.get(name), json);
  const text = template.replace(PLACEHOLDER, (_, part: string) => scalarText(part, values.get(part)));
  return [queryPair(key, text)];
}

function queryPairs(key: string, name: string, value: string | undefined, json: JsonReader): string[] {
  if (value === undefined || value === "null") return [];
  const items = value.startsWith("[") ? json.items(value) : [value];
  // Left out, an empty list would read as no filter at all.
  if (items.length === 0) return [queryPair(key, "")];
  return items.map((item) => queryPair(key, scalarText(name, item)));
}

function queryPair(key: string, text: string): string {
  return `${encodeURIComponent(key)}=${encodeURIComponent(text)}`;
}

/** Text without its quotes, or a number or boolean as it was written. */
function scalarText(name: string, value: string | undefined): string {
  if (value === undefined || value === "null")
    throw new MappingError(`args.${name}`, "is required by the tool's address");
  if (/^[[{]/.test(value))
    throw new MappingError(`args.${name}`, "goes in a URL, so it must be text, a number or a boolean");
  return value.startsWith('"') ? JSON.parse(value) : value;
}
