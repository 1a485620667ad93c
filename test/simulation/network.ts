import { HOLDING_MS } from "../../runtime/guard/ledger/holds.js";
import { CARD } from "./policies.js";
import type { World } from "./world.js";

const SLOWEST_MS = 1500;

/** Loses, repeats and delays messages and replies, and so reorders them. Inside a process it only delays them. */
export class Network {
  /** Messages that have been sent and not yet served. */
  readonly underWay = new Set<Promise<unknown>>();
  /** By object, when its latest outage ends. */
  private readonly outages = new Map<string, number>();
  /** Some copies arrive after a ledger has forgotten their call. */
  private readonly hasStragglers: boolean;

  constructor(private readonly world: World) {
    this.hasStragglers = world.random.chance(0.05);
  }

  carry(to, message, receive: (message: unknown) => Promise<unknown>): Promise<unknown> {
    const { world } = this;
    const { random, time } = world;
    const text = JSON.stringify(message);
    if (to.kind !== "session" && text.includes(CARD)) world.breach("Secrets stay put", `A message holds one: ${text}`);
    const canFail = !world.sharesDatabase;

    return new Promise((resolve, reject) => {
      const fail = (error) => time.after(this.delayMs(), () => reject(error));
      const deliver = (delayMs: number, onReply?: (reply: string) => void) => {
        const served = time
          .sleep(delayMs)
          .then(() => {
            world.log?.(`${time.now} ${to.kind}/${to.name} gets ${text.slice(0, 600)}`);
            return receive(JSON.parse(text));
          })
          .then((reply) => onReply?.(JSON.stringify(reply)), onReply ? fail : () => {})
          .then(() => this.underWay.delete(served));
        this.underWay.add(served);
      };

      if (canFail && world.strikes("repeatedMessage")) {
        deliver(random.below(this.hasStragglers && to.kind === "ledger" ? 3 * HOLDING_MS : random.pick([30, 3000])));
      }
      if (canFail && (this.isCutOff(to) || world.strikes("lostMessage"))) {
        // The sender gives up on a message that may only be slow.
        if (random.chance(0.5)) deliver(random.below(2 * SLOWEST_MS));
        fail(world.injected("The message was lost."));
        return;
      }
      deliver(this.delayMs(), (reply) => {
        world.log?.(`${time.now} ${to.kind}/${to.name} answers ${message.method}: ${reply.slice(0, 400)}`);
        if (canFail && world.strikes("lostReply")) fail(world.injected("The reply was lost."));
        else time.after(this.delayMs(), () => resolve(JSON.parse(reply)));
      });
    });
  }

  /** An outage outlasts the guard's own retries. */
  private isCutOff({ name }): boolean {
    const { world, outages } = this;
    if (world.strikes("outage")) outages.set(name, world.time.now + world.random.below(200));
    return !world.isHealed && world.time.now < outages.get(name);
  }

  private delayMs(): number {
    return this.world.random.below(this.world.strikes("slowMessage") ? this.world.random.pick([200, SLOWEST_MS]) : 8);
  }
}
