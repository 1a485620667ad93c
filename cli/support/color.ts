import type { Action } from "../../runtime/decision.js";

/** Colours for text bound for one stream. They do nothing unless it is a terminal, or `FORCE_COLOR` is set. */
function colorsFor(name: "stdout" | "stderr") {
  const enabled = (): boolean => {
    const { FORCE_COLOR } = process.env;
    if (FORCE_COLOR !== undefined) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
    return process[name].isTTY === true && process[name].hasColors();
  };
  const style = (open: number, close: number) => (text: string) =>
    enabled() ? `\x1b[${open}m${text}\x1b[${close}m` : text;
  return {
    enabled,
    bold: style(1, 22),
    dim: style(2, 22),
    red: style(31, 39),
    green: style(32, 39),
    yellow: style(33, 39),
    cyan: style(36, 39),
  };
}

export const colors = colorsFor("stdout");
export const errorColors = colorsFor("stderr");

const ACTION_COLORS = { allow: colors.green, escalate: colors.yellow, block: colors.red };

export function colorAction(action: Action, text: string = action): string {
  return ACTION_COLORS[action](text);
}
