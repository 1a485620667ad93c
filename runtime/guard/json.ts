/** An object's JSON text, from members that are JSON text already and have been validated. Omits undefined ones. */
export function objectOf(members: Iterable<[string, string | undefined]>): string {
  let text = "";
  for (const [name, value] of members) {
    if (value !== undefined) text += `${text && ","}${JSON.stringify(name)}:${value}`;
  }
  return `{${text}}`;
}

/**
 * Canonical JSON as the name of a case, a customer or a record. A model may send `42` and then `"42"`, and most APIs
 * take both for one id, so they must not get two keys, two counters or two locks.
 */
export function asIdentifier(json: string): string {
  return json.replace(/"(-?\d+)"/g, "$1");
}
