/** The items of either list that are left over when the two are lined up, in order, by key. */
export function unmatched<Item>(before: Item[], after: Item[], keyOf: (item: Item, side: 0 | 1) => string): Item[] {
  const oldKeys = before.map((item) => keyOf(item, 0));
  const newKeys = after.map((item) => keyOf(item, 1));
  const distanceTo = (key: string | undefined, keys: string[], from: number) => {
    const found = key === undefined ? -1 : keys.indexOf(key, from);
    return found < 0 ? Number.POSITIVE_INFINITY : found - from;
  };
  const left: Item[] = [];
  let [older, newer] = [0, 0];
  while (older < before.length && newer < after.length) {
    if (oldKeys[older] === newKeys[newer]) [older, newer] = [older + 1, newer + 1];
    else if (distanceTo(oldKeys[older], newKeys, newer) >= distanceTo(newKeys[newer], oldKeys, older)) {
      left.push(before[older++] as Item);
    } else left.push(after[newer++] as Item);
  }
  return [...left, ...before.slice(older), ...after.slice(newer)];
}
