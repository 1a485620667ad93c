import type { ObjectHost } from "./ports.js";

/**
 * An object's one alarm. Asking for it is a write, so it is asked for only when none is known to be near. It then
 * rings soon, whatever is needed when, and the object works out its next time from what is stored.
 */
export class Alarm {
  private ringsBy = -Infinity;
  private isSet = false;

  constructor(private readonly host: ObjectHost) {}

  /** Call it in the transaction that makes work for the alarm. */
  soon(): void {
    const { clock, settings, sharedDatabase } = this.host;
    const now = clock.now();
    if (sharedDatabase) {
      if ((sharedDatabase.alarmTime() ?? Infinity) > now + settings.reportMs) this.host.setAlarm(settings.reportMs);
      return;
    }
    if (now < this.ringsBy) return;
    // One that is overdue is not put off again, or steady calls would keep it from ever ringing.
    this.host.setAlarm(this.isSet ? 0 : settings.reportMs);
    this.ringsBy = now + settings.reportMs;
    this.isSet = true;
  }

  /** Ends a ringing. Call it in the transaction that reads the times. */
  next(...times: (number | null | undefined)[]): void {
    this.forget();
    const time = Math.min(...times.map((time) => time ?? Infinity));
    if (time < Infinity) this.host.setAlarm(Math.max(0, time - this.host.clock.now()));
  }

  /** For when the request may have been undone with its transaction. */
  forget(): void {
    this.ringsBy = -Infinity;
    this.isSet = false;
  }
}
