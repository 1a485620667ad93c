import type { Manifest } from "../../runtime/policy-info.js";
import { spanWithin } from "../expression/index.js";
import type { Tool } from "../model.js";
import type { Report, SourceText } from "../source.js";
import { checkArgument } from "./field.js";

const SLOT = /\{([^{}]+)\}/g;
const DOT_SEGMENT = /^[^?]*\/(\.|%2e){1,2}([/?]|$)/i;

/** Whether it is a path, perhaps with a query and `{slots}`, that stays under the upstream's address. */
export function isRequestPath(path: string): boolean {
  return /^\/(?!\/)[^\s\p{C}#\\]*$/u.test(path) && !DOT_SEGMENT.test(path) && !/[{}]/.test(path.replace(SLOT, ""));
}

export function readHttp(source: SourceText | undefined, tool: Tool, report: Report): Manifest["http"] {
  if (!source) return undefined;
  const [, method, path = ""] = /^(GET|POST|PUT|PATCH|DELETE) +(.*)$/i.exec(source.text) ?? [];
  if (!method || !isRequestPath(path)) {
    const help = "write it as `GET /orders/{order_id}`; the upstream's address is a setting of the deployment";
    report(source.span, "expected a method (GET, POST, PUT, PATCH or DELETE) and a path", help);
    return undefined;
  }
  for (const { 0: slot, 1: name = "", index } of source.text.matchAll(SLOT)) {
    checkArgument(tool, [name], spanWithin(source, index, index + slot.length), report);
  }
  return { method: method.toUpperCase(), path };
}
