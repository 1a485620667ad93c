// Some races need several rare things at once, and schedules that draw everything freely would hardly ever meet them.
// So every other schedule has a focus, which fixes a few of its choices.

export interface Focus {
  tools?: string[];
  amounts?: number[];
  orders?: string[];
  /** How many jobs the agents take up, and over how long. */
  tasks?: number;
  spreadMs?: number;
  /** The chance that an agent repeats a call which has had its answer. */
  repeats?: number;
  jumpsEarly?: boolean;
  operator?: "none" | "stop" | "push";
  faults?: Record<string, number>;
  /** Which of the upstream's troubles can strike. */
  troubles?: RegExp;
}

export const FOCUSES: Record<string, Focus> = {
  "refunds of one order": {
    ...{ tools: ["refund"], amounts: [20], orders: ["o1"], tasks: 4, spreadMs: 900, operator: "none" },
    faults: { upstreamTrouble: 0.3 },
    troubles: /after/,
  },
  "a window that is full": {
    ...{ tools: ["tip"], amounts: [40], tasks: 5, spreadMs: 1800, operator: "none" },
    faults: { slowMessage: 0.2 },
  },
  "an approved call that is repeated": {
    tools: ["tip", "pay"],
    amounts: [50],
    tasks: 1,
    repeats: 0.9,
    operator: "none",
  },
  "a push among slow calls": {
    ...{ tools: ["pay"], amounts: [20], tasks: 7, spreadMs: 900, operator: "push" },
    faults: { slowMessage: 0.3 },
  },
  "a clock that jumps during lookups": {
    tools: ["refund"],
    tasks: 4,
    spreadMs: 100,
    operator: "none",
    jumpsEarly: true,
  },
  "an operator who is cut off": {
    ...{ tools: ["comment"], tasks: 4, spreadMs: 4000, operator: "stop" },
    faults: { outage: 0.15 },
  },
};
