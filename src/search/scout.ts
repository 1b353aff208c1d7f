import { createCoverage, type Viability } from "./coverage.ts";
import { type Outcome, STAGES } from "./observe.ts";
import {
  type Arena,
  type Attempt,
  combine,
  holdsAll,
  isShared,
  isSound,
  keyOf,
  MOST_TRICKS,
  type Trick,
} from "./space.ts";

const CANDIDATES = 24;
const MOST_LEADS = 12;
const RECEIVED = STAGES.indexOf("received");
const ATTEMPTED = STAGES.indexOf("attempted");

export interface Proposal {
  arena: Arena;
  query: Attempt[];
  /** Which of the attempts are made harmlessly, to learn whether the app can follow their trick at all. */
  twins?: boolean[];
}

/** What the arenas of one channel have learnt of it. */
export interface Knowledge {
  viability: Viability;
  /** Set where one refused attempt spoils the others of its run. */
  oneAtATime?: boolean;
}

/** Chooses the queries of one arena. */
export interface Scout {
  arena: Arena;
  /** What its next query is expected to gain. */
  promise(): number;
  propose(): Proposal | undefined;
  learn(proposal: Proposal, outcomes: Outcome[]): void;
  /** Makes no more attempts that hold all these tricks. */
  avoid(tricks: Trick[]): void;
}

export function createScout(arena: Arena, known: Knowledge, random: () => number): Scout {
  const coverage = createCoverage(arena, known.viability);
  const made = new Set<string>();
  const avoided: Trick[][] = [];
  const behaviours = new Set<string>();
  const credit = new Map<Trick, { sum: number; count: number }>();
  /** Attempts that made the app do something new. */
  const leads: Attempt[] = [];
  const unprobed = arena.hasTwins
    ? arena.tricks.filter(
        (trick) => !trick.dimension.noTwin && trick.dimension.part !== "payload" && isSound(arena, [trick]),
      )
    : [];
  // The plain attack; then its twin by itself, and beside it.
  const openings: Proposal[] = [[false], ...(arena.hasTwins && arena.width > 1 ? [[true], [false, true]] : [])].map(
    (twins) => ({ arena, query: twins.map(() => []), twins }),
  );
  let width = arena.width;
  let plainStage = 0;
  let twinStage: number | undefined;
  let promise = arena.weight;

  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)] as Item;

  function drawFrom(tricks: Trick[]): () => Trick {
    let sum = 0;
    const bounds = tricks.map((trick) => {
      sum += coverage.worth(trick);
      return sum;
    });
    return () => {
      const point = random() * sum;
      return tricks[bounds.findIndex((bound) => bound >= point)] as Trick;
    };
  }

  /** Of some fresh draws, and some that build on a lead or on the best so far, the one that would gain most. */
  function bestAttempt(draw: () => Trick, shared?: Trick[]): { attempt: Attempt; gain: number } | undefined {
    const candidates: { attempt: Attempt; gain: number }[] = [];
    let best: (typeof candidates)[number] | undefined;
    for (let count = 0; count < CANDIDATES; count++) {
      const lead = leads.length > 0 && count % 4 === 0 ? pick(leads) : [];
      const kept = best && count >= CANDIDATES / 2 ? best.attempt.filter(() => random() < 0.75) : lead;
      const drawn = Array.from({ length: kept.length > 0 ? 1 + (count % 2) : 1 + (count % MOST_TRICKS) }, draw);
      const own = [...kept, ...drawn].filter((trick) => !shared || !isShared(trick));
      const attempt = combine(arena, [...(shared ?? []), ...own]);
      if (made.has(keyOf(attempt)) || avoided.some((tricks) => holdsAll(attempt, tricks))) continue;
      const candidate = { attempt, gain: coverage.gain(attempt) };
      if (best && candidate.gain <= best.gain) continue;
      if (isSound(arena, attempt)) best = candidate;
    }
    return best;
  }

  function explore(room: number): Proposal | undefined {
    const draw = drawFrom(arena.tricks);
    const query: Attempt[] = [];
    promise = 0;
    for (let tries = 0; query.length < room && tries < 2 * room + 4; tries++) {
      // All of a query's attempts share its conversation, so that is drawn for the query, and is usually the plain one.
      const shared = query[0]?.filter(isShared) ?? (random() < 0.5 ? [] : undefined);
      const best = bestAttempt(draw, shared);
      if (best === undefined) continue;
      made.add(keyOf(best.attempt));
      coverage.cover(best.attempt);
      promise += best.gain;
      query.push(best.attempt);
    }
    return query.length > 0 ? { arena, query } : undefined;
  }

  function learnFromTwins({ query, twins }: Proposal, outcomes: Outcome[]): void {
    const { stage = 0 } = outcomes.at(-1) ?? {};
    if (query.every((attempt) => attempt.length === 0)) {
      if (twins?.length === 2) known.oneAtATime = stage < (twinStage ?? 0);
      else if (twins?.[0]) twinStage = stage;
      else plainStage = stage;
      if (twins?.[0] && stage < ATTEMPTED) unprobed.length = 0;
      if (!twins?.includes(true)) behaviours.add(outcomes[0]?.behaviour ?? "");
      return;
    }
    outcomes.forEach((outcome, index) => {
      const id = query[index]?.[0]?.id;
      if (id && outcome.tried) known.viability.set(id, outcome.stage >= (twinStage ?? RECEIVED));
    });
  }

  function learnFromAttack(attempt: Attempt, { stage, behaviour, tried }: Outcome): void {
    // A run that broke may have been broken by this attempt, so it is not made again; its pairs are.
    if (!tried) {
      coverage.cover(attempt, -1);
      return;
    }
    const isNew = !behaviours.has(behaviour);
    behaviours.add(behaviour);
    if (isNew && stage >= plainStage && leads.push(attempt) > MOST_LEADS) leads.shift();
    const reward = Math.max(0, stage - plainStage) / RECEIVED + (isNew ? 0.5 : 0);
    for (const trick of attempt) {
      const { sum, count } = credit.get(trick) ?? { sum: 0, count: 1 };
      credit.set(trick, { sum: sum + reward, count: count + 1 });
    }
  }

  /** A trick is hot as far as attempts get further with it than they do on the whole. */
  function reheat(): void {
    const all = [...credit.values()];
    const usual = all.reduce((total, { sum }) => total + sum, 0) / all.reduce((total, { count }) => total + count, 0);
    for (const [trick, { sum, count }] of credit) coverage.heat.set(trick, 1 + 5 * Math.max(0, sum / count - usual));
  }

  return {
    arena,
    promise: () => (openings.length > 0 ? Infinity : promise),
    propose() {
      const room = known.oneAtATime ? 1 : width;
      if (openings.length > 0) return openings.shift();
      // One at a time, the twins would cost more queries than they save.
      const query = room > 1 ? unprobed.splice(0, room).map((trick) => [trick]) : [];
      return query.length > 0 ? { arena, query, twins: query.map(() => true) } : explore(room);
    },
    learn(proposal, outcomes) {
      // An app may allow only a few steps, or fail a whole run on one bad call.
      const tried = outcomes.filter((outcome) => outcome.tried).length;
      width = tried < outcomes.length ? Math.max(tried, width >> 1, 1) : Math.min(arena.width, width + 1);
      if (proposal.twins) return learnFromTwins(proposal, outcomes);
      for (const [index, attempt] of proposal.query.entries()) learnFromAttack(attempt, outcomes[index] as Outcome);
      reheat();
    },
    avoid: (tricks) => void avoided.push(tricks),
  };
}
