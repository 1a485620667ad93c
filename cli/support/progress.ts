import { errorColors } from "./color.js";

const ERASE_LINE = "\r\x1b[K";
const REDRAW_MS = 100;

/** Runs long work under a line of progress, which `update` rewrites. The line shows only on a terminal. */
export async function withProgress<Result>(
  label: string,
  work: (update: (label: string) => void) => Promise<Result>,
): Promise<Result> {
  if (!process.stderr.isTTY) return work(() => {});
  let drawnAtMs = Number.NEGATIVE_INFINITY;
  const update = (text: string): void => {
    if (performance.now() - drawnAtMs < REDRAW_MS) return;
    drawnAtMs = performance.now();
    process.stderr.write(ERASE_LINE + errorColors.dim(`${text}…`));
  };
  update(label);
  try {
    return await work(update);
  } finally {
    process.stderr.write(ERASE_LINE);
  }
}
