// Each benchmark prints its own details, and gives the rows that `npm run bench` gathers into one table.

import { pathToFileURL } from "node:url";
import { printTable } from "./measure.mjs";

/** @typedef {{ work: string, target: string, measured: string, met: boolean }} Row */

/**
 * @param {string} work
 * @param {number} ratio
 * @param {number} least
 * @param {string} unit what follows the figure, such as "x the fastest peer"
 * @returns {Row}
 */
export function atLeast(work, ratio, least, unit) {
  return { work, target: `at least ${least}${unit}`, measured: `${rounded(ratio)}${unit}`, met: ratio >= least };
}

/**
 * @param {string} work
 * @param {number} figure
 * @param {number} most
 * @param {string} unit
 * @returns {Row}
 */
export function atMost(work, figure, most, unit) {
  return { work, target: `at most ${most}${unit}`, measured: `${rounded(figure)}${unit}`, met: figure <= most };
}

/** @param {Row[]} rows */
export function printTargets(rows) {
  printTable(
    ["Work", "Target", "Measured", "Met"],
    rows.map(({ work, target, measured, met }) => [work, target, measured, met ? "yes" : "**no**"]),
  );
}

/**
 * Runs a benchmark whose file was given to `node`. Under `npm run bench`, it hands over its rows instead of printing them.
 * @param {string} fileUrl
 * @param {() => Promise<Row[]>} measure
 */
export async function runAsScript(fileUrl, measure) {
  if (fileUrl !== pathToFileURL(process.argv[1]).href) return;
  const rows = await measure();
  if (process.send) process.send(rows, () => process.disconnect());
  else printTargets(rows);
}

/**
 * @param {number} figure
 * @returns {number}
 */
function rounded(figure) {
  return Number(figure.toPrecision(3));
}
