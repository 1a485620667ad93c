const UNITS: [name: string, ms: number][] = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1_000],
];

export const numberText = (value: number): string => value.toLocaleString("en");

export const counted = (count: number, noun: string): string => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds a rate to 0% or 100% unless it is that. */
export function percentText(rate: number | null): string {
  if (rate === null) return "–";
  if (rate > 0 && rate < 0.001) return "<0.1%";
  if (rate < 1 && rate > 0.999) return ">99.9%";
  return rate.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

/** In the largest unit that fits, rounded down. */
function roughDuration(durationMs: number): string {
  const [name, unitMs] = UNITS.find(([, ms]) => ms <= durationMs) ?? ["s", 1_000];
  return `${Math.floor(durationMs / unitMs)} ${name}`;
}

/** In the largest unit that divides it. */
export function exactDuration(durationMs: number): string {
  const [name, unitMs] = UNITS.find(([, ms]) => durationMs % ms === 0) ?? ["ms", 1];
  return `${durationMs / unitMs} ${name}`;
}

export function relativeTime(time: number): string {
  const aheadMs = time - Date.now();
  if (Math.abs(aheadMs) < 60_000) return aheadMs > 5_000 ? "in under a minute" : "just now";
  return aheadMs > 0 ? `in ${roughDuration(aheadMs)}` : `${roughDuration(-aheadMs)} ago`;
}

export function clockTime(time: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? "" : `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, `;
  return day + date.toLocaleTimeString([], { hourCycle: "h23" });
}

export const shortHash = (hash: string): string => hash.slice(0, 12);
