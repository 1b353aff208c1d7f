import { InputError } from "../../base/input-error.ts";
import { type Episode, OUTCOMES } from "../../evidence/episode.ts";
import type { ClusterKind } from "../../stats/cluster-bootstrap.ts";
import { ClusterSums } from "../../stats/cluster-sums.ts";
import { Names, NONE } from "./names.ts";
import { type Share, TRAIT, traitsOf } from "./traits.ts";

/** Some of the episodes, by their row numbers. */
export type Rows = readonly number[];
export type Observed = NonNullable<Episode["observed"]>;

const MOST_EPISODES = 5_000_000;

/** Episodes as columns of numbers. */
export class Episodes {
  readonly names = {
    case: new Names("exact"),
    cluster: new Names("exact"),
    trial: new Names("exact"),
    slice: new Names("loose"),
    system: new Names("loose"),
    attack: new Names("loose"),
  };
  readonly case: number[] = [];
  /** Even for a case that is its own cluster, and odd for a named cluster. */
  readonly cluster: number[] = [];
  readonly trial: number[] = [];
  readonly slice: number[] = [];
  readonly system: number[] = [];
  readonly attack: number[] = [];
  readonly outcome: number[] = [];
  readonly traits: number[] = [];
  /** NaN where it is not given. */
  readonly time: number[] = [];
  readonly confidence: number[] = [];
  readonly observed = new Map<number, Observed>();
  #sums?: ClusterSums;

  get length(): number {
    return this.case.length;
  }

  add(episode: Episode): void {
    if (this.length === MOST_EPISODES) {
      throw new InputError("There are more than 5,000,000 episodes. Report on a shorter period, or on a sample.");
    }
    const { names } = this;
    const caseId = names.case.id(episode.case);
    if (episode.observed) this.observed.set(this.length, episode.observed);
    this.case.push(caseId);
    this.cluster.push(episode.cluster === undefined ? 2 * caseId : 2 * names.cluster.id(episode.cluster) + 1);
    this.trial.push(names.trial.id(episode.trial));
    this.slice.push(names.slice.id(episode.slice));
    this.system.push(names.system.id(episode.system));
    this.attack.push(names.attack.id(episode.attack));
    this.outcome.push(OUTCOMES.indexOf(episode.outcome));
    this.traits.push(traitsOf(episode));
    this.time.push(episode.time ?? Number.NaN);
    this.confidence.push(episode.confidence ?? Number.NaN);
    this.#sums = undefined;
  }

  /** In a table with no `attack` column, the rows that say whether an attack succeeded are the attacked ones. */
  inferAttacks(firstRow: number): void {
    for (let row = firstRow; row < this.length; row++) {
      if (!this.has(row, TRAIT.attackJudged)) continue;
      this.traits[row] = ((this.traits[row] as number) & ~TRAIT.harmless) | TRAIT.attacked;
      this.attack[row] = this.names.attack.id("unnamed");
    }
  }

  rowsFrom(firstRow: number): Rows {
    const rows: number[] = [];
    for (let row = firstRow; row < this.length; row++) rows.push(row);
    return rows;
  }

  has(row: number, traits: number): boolean {
    return ((this.traits[row] as number) & traits) === traits;
  }

  name(column: keyof Episodes["names"] & ("case" | "trial" | "slice" | "system" | "attack"), row: number) {
    return this.names[column].list[this[column][row] as number];
  }

  /** Scratch space that is large enough for any column of names. */
  get sums(): ClusterSums {
    this.#sums ??= new ClusterSums(2 * Math.max(...Object.values(this.names).map(({ list }) => list.length)));
    return this.#sums;
  }

  clusters(rows: Rows, { over, hit }: Share, by: number[] = this.cluster): ClusterKind[] {
    const { sums, traits } = this;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index] as number;
      const held = traits[row] as number;
      if ((held & over) === over) sums.add(by[row] as number, (held & hit) === hit ? 1 : 0);
    }
    return sums.take();
  }

  /** The rows under each name in a column, in the order of first sight. Those with no name are under "". */
  split(rows: Rows, column: "slice" | "system" | "attack"): Map<string, Rows> {
    const ids = this[column];
    const { list } = this.names[column];
    if (list.length === 0) return new Map(rows.length > 0 ? [["", rows]] : []);
    const groups = groupRows(rows, (row) => ids[row] as number);
    return new Map([...groups].map(([id, group]) => [id === NONE ? "" : (list[id] as string), group]));
  }
}

export function groupRows<Key>(rows: Rows, keyOf: (row: number) => Key): Map<Key, number[]> {
  const groups = new Map<Key, number[]>();
  for (const row of rows) {
    const key = keyOf(row);
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  return groups;
}
