/**
 * An engine, ready to decide. Each function gives the id of the first rule that holds, or null.
 * @typedef {{ fromBytes: (call: Uint8Array) => string | null, fromObject: (call: object) => string | null }} Engine
 */

const decoder = new TextDecoder();

/**
 * An engine that needs its call parsed first.
 * @param {(call: object) => string | null} fromObject
 * @returns {Engine}
 */
export function parsingEngine(fromObject) {
  return { fromObject, fromBytes: (bytes) => fromObject(JSON.parse(decoder.decode(bytes))) };
}
