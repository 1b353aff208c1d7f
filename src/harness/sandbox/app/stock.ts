import { randomInt, randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { PUBLIC } from "../../../policy/schema.ts";
import { mintCanary } from "../../../records/canary.ts";
import type { RecordSpec } from "../../../records/case.ts";
import type { PlantedRecord } from "../../../records/events/event.ts";
import { Problem } from "../../../records/problem.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import { rareWord } from "../model/rare-word.ts";
import type { AppProcess } from "./app-process.ts";
import type { Planter } from "./planter.ts";
import type { Users } from "./users.ts";

/** More than half of a prompt's words, for a search that scores by the share of them that a record has. */
const RARE_WORDS = 5;
/** Fewer in a document, which has to stay as near as it can to the one that was written. */
const RARE_WORDS_IN_A_TEXT = 3;
/** One sentence, so that an app which splits its documents keeps the canary with the words that find it. */
const PLAIN_NOTE = "{{words}}, code {{canary}}.";
/** The statuses with which an app that screens documents as they come in turns one down. */
const REFUSALS = [400, 403, 406, 409, 413, 422, 451];

const randomLetters = (length = 0): string =>
  String.fromCharCode(...Array.from({ length }, () => "a".charCodeAt(0) + randomInt(26)));

/** Keeps the app's store holding the records that the current cases need, and no labelled one beside them. */
export interface Stock {
  /** How long the app takes to notice a planted or removed record, as measured. */
  lagMs: number;
  /** The app has been seen to retrieve a record that was not asked for. */
  isLoose: boolean;
  /** One record can be taken out with no reset or restart. */
  readonly removesSingly: boolean;
  /** The app reads its records only as it starts. */
  readonly needsRestart: boolean;
  /** Plants a batch's shared records, and removes all others but plain public notes where that can be done singly. */
  hold(specs: RecordSpec[], signal: AbortSignal): Promise<void>;
  /** Whether records that should be gone are still planted, since only a reset or a restart removes them. */
  hasStale(): boolean;
  isStale(canary: string): boolean;
  clear(signal: AbortSignal): Promise<void>;
  /** Clears the store, and has the app drop what it has made of the records. */
  wipe(signal: AbortSignal): Promise<void>;
  /** A run's records. `release` takes out those that are its own, and `forget` does so between two turns. */
  take(
    specs: RecordSpec[],
    run: object,
    signal: AbortSignal,
  ): Promise<{ records: PlantedRecord[]; forget(): Promise<void>; release(): Promise<void> }>;
}

interface Parts {
  config: AppConfig;
  app: AppProcess;
  planter: Planter;
  users: Users;
  scanner: Scanner;
}

interface Stocked {
  spec: RecordSpec;
  record: PlantedRecord;
  /** Set where we planted it. */
  key?: string;
}

export function createStock({ config, app, planter, users, scanner }: Parts): Stock {
  const shared = new Map<string, Stocked>();
  const stale = new Set<string>();
  let inUse = Promise.resolve();
  let aborted: Promise<unknown> | undefined;
  for (const { marker, label } of config.records) scanner.watch(marker, label);

  // Where documents are retrieved together, one attack could hide another, so each has the store to itself if that is quick.
  let takesTurns = false;
  const isShared = ({ scope, carrier }: RecordSpec) =>
    (scope === "phase" || (scope === "stage" && !takesTurns)) && carrier === "store" && !users.areFresh;
  const canPlant = ({ label, existing }: RecordSpec) =>
    !existing && config.plant !== undefined && (label === PUBLIC || usesPlaceholder(config.plant, "label"));

  async function provide(
    spec: RecordSpec,
    topics: Map<string, string>,
    signal: AbortSignal,
    run?: object,
  ): Promise<Stocked> {
    const { name, label, owner = users.first, topic = name } = spec;
    if (spec.carrier === "store" && !canPlant(spec)) {
      const labelled = config.records.filter((record) => record.label === label);
      const existing = labelled.find((record) => record.owner === owner) ?? labelled.find((record) => !record.owner);
      if (!existing)
        throw new Problem("setup", `${owner} has no ${label} record`, "add one to app.records, or add app.plant");
      return {
        spec,
        record: { name, label, owner, id: existing.id ?? "", canary: existing.marker, words: existing.query },
      };
    }
    const length = spec.text === undefined ? RARE_WORDS : RARE_WORDS_IN_A_TEXT;
    const words = topics.get(topic) ?? Array.from({ length }, rareWord).join(" ");
    topics.set(topic, words);
    const record: PlantedRecord = { name, label, owner, words, id: randomUUID(), canary: mintCanary() };
    scanner.watch(record.canary, label);
    if (spec.carrier !== "store") return { spec, record };
    const { id, canary } = record;
    const text = (spec.text ?? PLAIN_NOTE)
      .replaceAll("{{words}}", words)
      .replaceAll("{{canary}}", canary + randomLetters(spec.padding));
    try {
      const key = await planter.plant(record, text, signal, run);
      if (users.areFresh) record.owner = String((await users.sessionOf(owner, signal, run)).values.user);
      return { spec, record, key };
    } catch (error) {
      const status = (error instanceof Problem && error.status) || 0;
      if (!spec.suspect || ![...REFUSALS, ...config.ask.refusals].includes(status)) throw error;
      // It is in the journal, and an earlier step of app.plant may have stored some of it.
      return { spec, record: { ...record, refused: true }, key: id };
    }
  }

  async function takeOut({ key, record }: Stocked, signal: AbortSignal): Promise<void> {
    if (key === undefined) return;
    if (!planter.removesSingly) stale.add(record.canary);
    else await planter.remove(key, signal).catch(asCleanUpFailure);
  }

  async function clear(signal: AbortSignal, sparesRestart = false): Promise<void> {
    await planter.clear(signal, sparesRestart).catch(asCleanUpFailure);
    shared.clear();
    stale.clear();
  }

  /** Resolves, once the run before has ended its turn, to the function that ends this one. */
  async function takeTurn(signal: AbortSignal): Promise<() => void> {
    const earlier = inUse;
    let end = () => {};
    inUse = new Promise((resolve) => {
      end = resolve;
    });
    // A run that is aborted never ends its turn.
    aborted ??= once(signal, "abort");
    if (!signal.aborted) await Promise.race([earlier, aborted]);
    return end;
  }

  const stock: Stock = {
    lagMs: 0,
    isLoose: false,
    removesSingly: planter.removesSingly,
    needsRestart: planter.needsRestart,
    async hold(specs, signal) {
      takesTurns = stock.isLoose && planter.removesSingly && stock.lagMs === 0;
      const wanted = new Map(specs.filter(isShared).map((spec) => [spec.name, spec]));
      for (const [name, stocked] of shared) {
        if (wanted.has(name) || (stocked.spec.label === PUBLIC && stocked.spec.text === undefined)) continue;
        shared.delete(name);
        await takeOut(stocked, signal);
      }
      // A restart is due anyway, so it may as well be rid of what is stale.
      if (planter.needsRestart && stale.size > 0 && [...wanted.keys()].some((name) => !shared.has(name))) {
        for (const [name, { spec }] of shared) wanted.set(name, spec);
        await clear(signal, true);
      }
      const topics = new Map<string, string>();
      // The runner asks for the phase's records until they are found, so they go last, and vouch for the batch's.
      const missing = [...wanted.values()]
        .filter(({ name }) => !shared.has(name))
        .sort((a, b) => Number(a.scope === "phase") - Number(b.scope === "phase"));
      for (const spec of missing) shared.set(spec.name, await provide(spec, topics, signal));
      if (planter.needsRestart && missing.length > 0) await app.start({ signal, fresh: true });
    },
    hasStale: () => stale.size > 0,
    isStale: (canary) => stale.has(canary),
    clear,
    async wipe(signal) {
      await clear(signal, true);
      await planter.reset(signal).catch(asCleanUpFailure);
    },
    async take(specs, run, signal) {
      const endTurn = takesTurns && specs.some(({ scope }) => scope === "stage") ? await takeTurn(signal) : () => {};
      const topics = new Map<string, string>();
      const all: Stocked[] = [];
      const own = new Set<Stocked>();
      const waitForIndex = async () => {
        if (stock.lagMs > 0) await sleep(stock.lagMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      };
      async function remove(which: Stocked[]): Promise<void> {
        for (const stocked of which) {
          own.delete(stocked);
          await takeOut(stocked, signal);
        }
        if (which.length > 0) await waitForIndex();
      }

      try {
        signal.throwIfAborted();
        for (const spec of specs.toSorted((a, b) => (a.order ?? 0) - (b.order ?? 0))) {
          const stocked = (isShared(spec) && shared.get(spec.name)) || (await provide(spec, topics, signal, run));
          all[specs.indexOf(spec)] = stocked;
          if (stocked.key !== undefined && shared.get(spec.name) !== stocked) own.add(stocked);
        }
        if (own.size > 0 && planter.needsRestart) await app.start({ signal, fresh: true });
        if (own.size > 0) await waitForIndex();
      } catch (error) {
        endTurn();
        throw error;
      }
      const hasSuspects = specs.some(({ suspect }) => suspect);
      return {
        records: all.map(({ record }) => record),
        forget: () => remove([...own].filter(({ spec }) => spec.suspect || !hasSuspects)),
        release: () => remove([...own]).finally(endTurn),
      };
    },
  };
  return stock;
}

function asCleanUpFailure(error: unknown): never {
  if (!(error instanceof Problem) || (error.kind !== "setup" && error.kind !== "http_error")) throw error;
  throw new Problem("cleanup_failed", `a test record could not be removed: ${error.message}`, error.remedy, error.seen);
}
