// The platform under the guard: machines with clocks, objects that crash and come back, their alarms, and the network.

import { createObject } from "../../runtime/guard/objects.js";
import { AlarmClock } from "./alarm-clock.js";
import { Network } from "./network.js";
import { borrowDatabase, returnDatabase, sqlPort } from "./storage.js";
import { SIGNING_SECRET, type World } from "./world.js";

const EPOCH_MS = Date.UTC(2030, 0, 1);
const PROCESSES = ["process 1", "process 2"];

export class Cluster {
  /** What agents and staff reach the guard through. */
  readonly front;
  readonly network: Network;
  readonly databases = new Map();
  /** The points so far at which something could have crashed. */
  steps = 0;
  private readonly machines;
  /** What crashes as one: an object or, with a shared database, a process. */
  private readonly lives = new Map();
  private readonly alarms = new Map<string, AlarmClock>();

  constructor(
    private readonly world: World,
    policy,
    private readonly upstream,
    private readonly crashAtStep?: number,
  ) {
    this.network = new Network(world);
    this.machines = Array.from({ length: world.sharesDatabase ? 1 : 3 }, () => ({
      offsetMs: EPOCH_MS,
      deployment: { policy, id: policy.info.hash },
    }));
    this.front = this.hostOn(this.machines[0]);
  }

  jumpClock(byMs: number): void {
    const { random, jumpedMs } = this.world;
    random.pick(this.machines).offsetMs += byMs;
    jumpedMs.all += Math.abs(byMs);
    jumpedMs.back += Math.max(0, -byMs);
    this.world.reach(`fault: clock set ${byMs < 0 ? "back" : "forward"}`);
  }

  close(): void {
    for (const life of this.lives.values()) life.isOver = true;
    for (const database of this.databases.values()) returnDatabase(database);
  }

  /** A life that is over hears nothing more. */
  private hostOn(machine, life?) {
    const { time, random, settings } = this.world;
    return {
      settings,
      signingSecret: SIGNING_SECRET,
      deployment: machine.deployment,
      randomHex: (digits) => random.hex(digits),
      clock: {
        now: () => time.now + machine.offsetMs,
        after: (delayMs, callback) => time.after(delayMs, () => life?.isOver || callback()),
      },
      transport: {
        send: async (to, message) => {
          life?.checkAlive();
          const receive = (copy) => this.use(to, (object) => object.receive(copy), life);
          const reply = this.network.carry(to, message, receive);
          life?.stepQuietly("after sending a message");
          return reply;
        },
      },
    };
  }

  private use(address, work, sender?): Promise<unknown> {
    const { world } = this;
    const life = this.lifeFor(address, sender);
    return new Promise((resolve, reject) => {
      life.step("on being woken");
      life.waiting.add(reject);
      work(this.objectIn(life, address))
        .then((reply) => {
          life.step("before a reply");
          resolve(reply);
        })
        .catch((error) => {
          if (error instanceof TypeError) world.breach("No surprises", error.stack);
          reject(error);
        })
        .finally(() => life.waiting.delete(reject));
    });
  }

  private lifeFor({ kind, name }, sender) {
    const { sharesDatabase, random } = this.world;
    if (sharesDatabase && sender) return sender;
    const place = sharesDatabase ? random.pick(PROCESSES) : `${kind}/${name}`;
    if (!this.lives.has(place)) this.lives.set(place, this.newLife(place));
    return this.lives.get(place);
  }

  private newLife(place: string) {
    const { world } = this;
    const crashed = world.injected("The object has crashed.");
    const life = {
      name: `${place} from step ${this.steps}`,
      machine: world.random.pick(this.machines),
      objects: new Map(),
      waiting: new Set<(error: unknown) => void>(),
      isOver: false,
      checkAlive() {
        if (life.isOver) throw crashed;
      },
      /** It may crash here, and finds out when it next touches a port. */
      stepQuietly: (point: string) => {
        if (life.isOver || world.isHealed) return;
        if (++this.steps !== this.crashAtStep && !world.strikes("crash")) return;
        world.reach(`crash ${point}`);
        world.log?.(`  of ${place}`);
        life.isOver = true;
        this.lives.delete(place);
        for (const reject of life.waiting) reject(crashed);
      },
      step(point: string) {
        life.stepQuietly(point);
        life.checkAlive();
      },
    };
    return life;
  }

  private objectIn(life, address) {
    const name = `${address.kind}/${address.name}`;
    if (!life.objects.has(name)) life.objects.set(name, createObject(address, this.objectHost(life, address, name)));
    return life.objects.get(name);
  }

  private objectHost(life, address, name: string) {
    const { world, databases, alarms } = this;
    const file = world.sharesDatabase ? "shared" : name;
    if (!databases.has(file)) databases.set(file, borrowDatabase());
    if (!alarms.has(name)) alarms.set(name, new AlarmClock(world, () => this.use(address, (object) => object.alarm())));
    const alarm = alarms.get(name);
    const host = this.hostOn(life.machine, life);
    life.sql ??= sqlPort(world, databases.get(file), life);
    return {
      ...host,
      sql: life.sql,
      setAlarm(delayMs) {
        life.checkAlive();
        life.sql.durably(() => alarm.set(delayMs, host.clock.now()));
      },
      tools: {
        keysHonouredMs: () => world.keysHonouredMs,
        run: async (request) => {
          life.step("before the tool is called");
          const answer = this.upstream.receive(request);
          life.step("while the tool runs");
          return answer;
        },
      },
      sharedDatabase: world.sharesDatabase
        ? {
            process: life.name,
            isAlive: (process) => [...this.lives.values()].some(({ name }) => name === process),
            version: life.sql.writesByOthers,
            alarmTime: () => alarm.due,
          }
        : undefined,
    };
  }
}
