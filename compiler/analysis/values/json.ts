import Big from "big.js";

/** JSON whose numbers keep every digit, and whose keys may be anything. */
export type Json = null | boolean | string | Big | Json[] | JsonObject;
export type JsonObject = Map<string, Json>;

export function jsonText(json: Json): string {
  if (json instanceof Big) return json.toString();
  if (Array.isArray(json)) return `[${json.map(jsonText)}]`;
  if (!(json instanceof Map)) return JSON.stringify(json);
  return `{${Array.from(json, ([key, value]) => `${JSON.stringify(key)}:${jsonText(value)}`)}}`;
}
