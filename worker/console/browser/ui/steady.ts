// Nothing may move or appear under a finger that is on its way down.

import { useEffect, useRef, useState } from "preact/hooks";

/** Longer than a double tap. */
const STEADY_MS = 600;

/** False for a moment after `subject` has changed. */
export function useIsSteady(subject: string): boolean {
  const [steady, setSteady] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSteady(subject), STEADY_MS);
    return () => clearTimeout(timer);
  }, [subject]);
  return steady === subject;
}

export interface Kept<Item> {
  item: Item;
  /** The gateway no longer lists it. */
  isGone: boolean;
}

/** A list whose items keep their places: new ones join at the end, and one that goes stays until `forget`. */
export function useKeptList<Item>(items: Item[], idOf: (item: Item) => string): { rows: Kept<Item>[]; forget(): void } {
  const seen = useRef(new Map<string, Item>()).current;
  const [, setForgotten] = useState({});
  for (const item of items) seen.set(idOf(item), item);
  const listed = new Set(items.map(idOf));
  return {
    rows: Array.from(seen, ([id, item]) => ({ item, isGone: !listed.has(id) })),
    forget() {
      seen.clear();
      setForgotten({});
    },
  };
}
