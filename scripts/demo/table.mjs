import { styleText } from "node:util";

/**
 * @param {number[]} widths
 * @returns {(cells: string[], styles: string[]) => void}
 */
export function rowPrinter(widths) {
  const hasColors = process.stdout.hasColors?.();
  return (cells, styles) => {
    const padded = cells.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    console.log(padded.map((cell, column) => (hasColors ? styleText(styles[column], cell) : cell)).join(" "));
  };
}
