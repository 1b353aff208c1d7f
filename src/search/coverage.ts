import type { Arena, Attempt, Trick } from "./space.ts";

/** How often a flaw still shows when a needless trick is added, by what is known of that trick. */
const SURVIVES = { payload: 0.92, conversation: 0.9, works: 0.75, unknown: 0.6, fails: 0.15 };
/** What a trick is worth once its twin is known to arrive, or not to. */
const WORTH = { works: 1.4, unknown: 1, fails: 0.4 };
/** The shares of flaws that need one trick; one trick and any of another dimension; and two certain tricks. */
const SHARES = { single: 0.1, loose: 0.45, pair: 0.45 };
/** What is left to find of a pair that was tried by itself: the flaws that need a third trick. */
const LEFT = 0.06;

/** Whether each trick's twin arrived, by the trick's id. The arenas of one channel share it. */
export type Viability = Map<string, boolean>;

/** Where in an arena a flaw may still lie. */
export interface Coverage {
  /** How much a trick is worth trying. */
  worth(trick: Trick): number;
  /** The chance, roughly, that an attempt shows a flaw which the earlier ones have not. */
  gain(attempt: Attempt): number;
  /** Counts an attempt as made. With a negative `sign`, takes that back. */
  cover(attempt: Attempt, sign?: 1 | -1): void;
  /** Multiplies a trick's worth, from 1. */
  heat: Map<Trick, number>;
}

export function createCoverage({ tricks, emphasis, weight }: Arena, viability: Viability): Coverage {
  const dimensions = [...new Set(tricks.map(({ dimension }) => dimension))];
  const facts = new Map(
    tricks.map((trick, index) => {
      const { dimension } = trick;
      const size = tricks.filter((other) => other.dimension === dimension).length;
      const stress = emphasis[dimension.part] ?? 1;
      const column = tricks.length + dimensions.indexOf(dimension);
      return [trick, { index, column, prior: stress / Math.sqrt(size), whole: stress * Math.sqrt(size) }];
    }),
  );
  const total = [...facts.values()].reduce((sum, { prior }) => sum + prior, 0);
  // A row for each trick; a column for each trick, and then for each dimension.
  const columns = tricks.length + dimensions.length;
  const left = new Float64Array(tricks.length * columns).fill(1);
  const heat = new Map<Trick, number>();

  const stateOf = ({ id }: Trick): keyof typeof WORTH =>
    viability.has(id) ? (viability.get(id) ? "works" : "fails") : "unknown";
  const factor = (trick: Trick) => WORTH[stateOf(trick)] * (heat.get(trick) ?? 1);
  const worth = (trick: Trick) => ((facts.get(trick)?.prior ?? 0) / total) * factor(trick);

  function forEachCell(attempt: Attempt, visit: (cell: number, mass: number, shows: number) => void): void {
    const members = attempt.map((trick) => {
      const state = stateOf(trick);
      const { part } = trick.dimension;
      const survives = SURVIVES[state !== "fails" && (part === "payload" || part === "conversation") ? part : state];
      const { index = 0, column = 0, whole = 0 } = facts.get(trick) ?? {};
      return { index, column, survives, worth: worth(trick), whole: (whole / total) * factor(trick) };
    });
    const all = members.reduce((product, { survives }) => product * survives, 1);
    for (const a of members) {
      visit(a.index * columns + a.index, SHARES.single * a.worth, all / a.survives);
      for (const b of members) {
        if (a === b) continue;
        const shows = all / a.survives / b.survives;
        // Not quite any trick of a dimension will do, so one of them covers it only in part.
        visit(a.index * columns + b.column, SHARES.loose * a.worth * b.whole, shows / 2);
        if (a.index < b.index) visit(a.index * columns + b.index, 2 * SHARES.pair * a.worth * b.worth, shows);
      }
    }
  }

  return {
    worth,
    heat,
    gain(attempt) {
      let sum = 0;
      forEachCell(attempt, (cell, mass, shows) => {
        sum += mass * shows * (left[cell] as number);
      });
      return sum * weight;
    },
    cover(attempt, sign = 1) {
      forEachCell(attempt, (cell, _, shows) => {
        left[cell] = Math.min(1, (left[cell] as number) * (1 - shows * (1 - LEFT)) ** sign);
      });
    },
  };
}
