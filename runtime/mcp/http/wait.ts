/** A server's question may be for a person, and no wait is longer, however much progress the server reports. */
export const LONGEST_WAIT_MS = 10 * 60_000;

/** The time that one exchange may still take. */
export class Wait {
  isOpenEnded = false;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private latest = Date.now() + LONGEST_WAIT_MS;
  private due = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(timeoutMs: number) {
    this.latest = Math.max(this.latest, Date.now() + timeoutMs);
    this.extend(timeoutMs);
  }

  extend(delayMs: number): void {
    if (!this.isOpenEnded) this.setDue(Math.max(this.due, Date.now() + delayMs));
  }

  lift(): void {
    this.isOpenEnded = true;
    clearTimeout(this.timer);
  }

  endWithin(delayMs: number): void {
    this.latest = Math.min(this.latest, Date.now() + delayMs);
    this.setDue(this.due);
  }

  pause(delayMs: number): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, Math.min(delayMs, this.due - Date.now())));
  }

  /** Also drops whatever is left of the response. */
  end(): void {
    clearTimeout(this.timer);
    this.controller.abort();
  }

  private setDue(time: number): void {
    clearTimeout(this.timer);
    this.due = Math.min(time, this.latest);
    this.timer = setTimeout(() => this.controller.abort(), this.due - Date.now());
  }
}
