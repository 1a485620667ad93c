import type { JSX } from "preact";
import { numberText } from "../text/format.js";

interface PagerProps {
  noun: string;
  /** From 0. */
  at: number;
  count: number;
  onMove(to: number): void;
}

export function Pager({ noun, at, count, onMove }: PagerProps): JSX.Element {
  const move = (label: string, to: number) => (
    <button type="button" class="small" disabled={to === at || to < 0 || to >= count} onClick={() => onMove(to)}>
      {label}
    </button>
  );
  return (
    <div class="pager">
      <strong role="status">
        {noun} {numberText(at + 1)} of {numberText(count)}
      </strong>
      {move("Previous", at - 1)}
      {move("Next", at + 1)}
      {move("Last", count - 1)}
    </div>
  );
}
