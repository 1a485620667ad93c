// Reading an agent's request.

import { MAX_CALL_BYTES } from "../assembly/layout/value.js";
import { readBounded } from "../runtime/http/body.js";
import { Problem } from "./problem.js";

const MAX_WAIT_SECONDS = 120;
const LABEL = /^[\x20-\x7e]{1,255}$/;

/** No UTF-8 decodes to a lone surrogate, and the guard refuses one as it would the bytes. */
const NOT_UTF8 = '{"":"\ud800"}';

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: false });

/** The body as text. A faulty one is not refused here but by the guard, so that the attempt is on the record. */
export async function bodyText(request: Request): Promise<string> {
  const bytes = await readBounded(request, MAX_CALL_BYTES);
  if (bytes.length > MAX_CALL_BYTES) return " ".repeat(bytes.length);
  try {
    return utf8.decode(bytes) || "{}";
  } catch {
    return NOT_UTF8;
  }
}

/** A header that names something, and so ends up in records and in other headers. */
export function labelHeader(headers: Headers, name: string): string | undefined {
  const value = headers.get(name);
  if (value === null) return undefined;
  if (!LABEL.test(value)) throw new Problem("invalid_call", `${name} must be 1 to 255 characters of ASCII.`);
  return value;
}

/** The standard asks for quotes, and most clients send none. Both spellings are one key. */
export function idempotencyKey(headers: Headers): string | undefined {
  return labelHeader(headers, "Idempotency-Key")?.replace(/^"(.*)"$/, (_, key: string) => key.replace(/\\(.)/g, "$1"));
}

/** From `Prefer: wait=SECONDS`. */
export function waitMs(headers: Headers): number | undefined {
  const seconds = /(?:^|,)\s*wait\s*=\s*"?(\d+)/i.exec(headers.get("prefer") ?? "")?.[1];
  return seconds === undefined ? undefined : Math.min(Number(seconds), MAX_WAIT_SECONDS) * 1000;
}
