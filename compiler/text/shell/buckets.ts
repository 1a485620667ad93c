import { BUCKET_BYTE_MASK, BUCKET_MULTIPLIER, NAME_BUCKETS } from "../../../assembly/layout/shell.js";
import type { ImageWriter, Ref } from "../../image/writer.js";

/** Sorts records by program name. A name with a wildcard, or beyond ASCII, goes in every bucket. */
export function encodeBuckets(image: ImageWriter, entries: { name: string; ref: Ref }[]): Ref {
  const buckets = entries.map(({ name }) => bucketOf(name));
  const list = (bucket: number) =>
    image.list(
      entries.filter((_, at) => bucket === NAME_BUCKETS || (buckets[at] ?? bucket) === bucket).map(({ ref }) => ref),
    );
  return image.list(Array.from({ length: NAME_BUCKETS + 1 }, (_, bucket) => list(bucket)));
}

export function isPlainAscii(name: string): boolean {
  return /^[ -)+-~]+$/.test(name);
}

export function bucketOf(name: string): number | undefined {
  if (!isPlainAscii(name)) return undefined;
  const first = name.charCodeAt(0) & BUCKET_BYTE_MASK;
  const last = name.charCodeAt(name.length - 1) & BUCKET_BYTE_MASK;
  return (first + last * BUCKET_MULTIPLIER + name.length) % NAME_BUCKETS;
}
