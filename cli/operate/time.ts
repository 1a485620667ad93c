import { durationMs } from "../gateway/arguments.js";
import { UsageError } from "../support/failure.js";
import { printable } from "../support/text.js";

/** `2h` ago, or a date as ISO 8601 writes it. Without a zone it is in UTC, as the times that are printed are. */
export function timeOf(text: string): number {
  const [, day, clock = "00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+)(Z|[+-]\d\d:\d\d)?)?$/i.exec(text.trim()) ?? [];
  if (!day && /^\d[\d.]*\s*[a-z]/i.test(text)) return Math.max(0, Date.now() - durationMs(text));
  const time = Date.parse(`${day}T${clock}${zone.toUpperCase()}`);
  // `Date` takes 30 February for a day in March.
  if (Number.isNaN(time) || new Date(`${day}T00:00Z`).toISOString().slice(0, 10) !== day)
    throw new UsageError(`${printable(text)} is not a time`, "write 2h for two hours ago, or 2027-01-31T09:00");
  return time;
}
