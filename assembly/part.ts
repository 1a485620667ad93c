/** A piece of a shell line or of SQL text, for which the whole policy is walked once. Splitters extend it. */
@unmanaged
export class Part {
  next: Part | null;
  /** Its text, for `explain`. */
  start: usize;
  length: i32;
}
