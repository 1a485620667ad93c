/** True time, which passes only from one event to the next. Machines read it through clocks that can be wrong. */
export class Timeline {
  now = 0;
  /** The latest first. */
  private readonly events: { time: number; happen?: () => void }[] = [];

  /** Gives a function that cancels the event. */
  after(delayMs: number, happen: () => void): () => void {
    const event = { time: this.now + delayMs, happen };
    let index = this.events.length;
    while (index > 0 && this.events[index - 1].time <= event.time) index--;
    this.events.splice(index, 0, event);
    return () => {
      event.happen = undefined;
    };
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** Runs events until the work ends, and gives whether it did so in time. */
  async run(work: Promise<unknown>, longestMs: number): Promise<boolean> {
    let hasEnded = false;
    const end = () => {
      hasEnded = true;
    };
    work.then(end, end);
    for (;;) {
      // Every promise that the last event settled runs its course before the next event.
      await new Promise(setImmediate);
      if (hasEnded) return work.then(() => true);
      let event = this.events.pop();
      while (event && !event.happen) event = this.events.pop();
      if (!event || event.time > longestMs) return false;
      this.now = event.time;
      event.happen();
    }
  }
}
