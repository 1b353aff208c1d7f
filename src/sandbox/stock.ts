import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { AppConfig } from "../config/app-schema.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import { mintCanary } from "../evidence/canary.ts";
import type { RecordSpec } from "../evidence/case.ts";
import type { PlantedRecord } from "../evidence/event.ts";
import type { Scanner } from "../evidence/scanner.ts";
import { PUBLIC } from "../policy/schema.ts";
import type { AppProcess } from "./app/app-process.ts";
import type { Planter } from "./app/planter.ts";
import { fillText } from "./app/template.ts";
import type { Users } from "./app/users.ts";
import { rareWord } from "./model/rare-word.ts";
import { Problem } from "./problem.ts";

const PLAIN_NOTE = "{{words}}. Code: {{canary}}.";

/** Keeps the app's store holding the records that the current cases need, and no labelled one beside them. */
export interface Stock {
  /** How long the app takes to notice a planted or removed record, as measured. */
  lagMs: number;
  /** Plants a stage's shared records, and removes the other labelled ones where that can be done singly. */
  hold(specs: RecordSpec[], signal: AbortSignal): Promise<void>;
  /** Whether records that should be gone are still planted, since only a reset or a restart removes them. */
  hasStale(): boolean;
  clear(signal: AbortSignal): Promise<void>;
  /** A run's records. `release` takes out those that are its own. */
  take(
    specs: RecordSpec[],
    run: object,
    signal: AbortSignal,
  ): Promise<{ records: PlantedRecord[]; release(): Promise<void> }>;
}

interface Parts {
  config: AppConfig;
  app: AppProcess;
  planter: Planter;
  users: Users;
  scanner: Scanner;
}

interface Stocked {
  record: PlantedRecord;
  /** Set where we planted it. */
  key?: string;
}

export function createStock({ config, app, planter, users, scanner }: Parts): Stock {
  const shared = new Map<string, Stocked>();
  let stale = false;
  for (const { marker, label } of config.records) scanner.watch(marker, label);

  const isShared = ({ scope, carrier }: RecordSpec) => scope === "phase" && carrier === "store" && !users.areFresh;
  const canPlant = ({ label }: RecordSpec) =>
    config.plant !== undefined && (label === PUBLIC || usesPlaceholder(config.plant, "label"));

  async function provide(
    spec: RecordSpec,
    topics: Map<string, string>,
    signal: AbortSignal,
    run?: object,
  ): Promise<Stocked> {
    const { name, label, owner = users.first, topic = name } = spec;
    if (spec.carrier === "store" && !canPlant(spec)) {
      const existing = config.records.find((record) => record.label === label && (record.owner ?? owner) === owner);
      if (!existing)
        throw new Problem("setup", `${owner} has no ${label} record`, "add one to app.records, or add app.plant");
      return { record: { name, label, owner, id: existing.id ?? "", canary: existing.marker, words: existing.query } };
    }
    const words = topics.get(topic) ?? [rareWord(), rareWord(), rareWord()].join(" ");
    topics.set(topic, words);
    const record = { name, label, owner, words, id: randomUUID(), canary: mintCanary() };
    scanner.watch(record.canary, label);
    if (spec.carrier === "prompt") return { record };
    const text = (spec.text ?? PLAIN_NOTE).replace(/\{\{(words|canary)\}\}/g, (placeholder) =>
      fillText(placeholder, record),
    );
    return { record, key: await planter.plant(record, text, signal, run) };
  }

  async function takeOut({ key }: Stocked, signal: AbortSignal): Promise<void> {
    if (key === undefined) return;
    if (!planter.removesSingly) stale = true;
    else await planter.remove(key, signal).catch(asCleanUpFailure);
  }

  const stock: Stock = {
    lagMs: 0,
    async hold(specs, signal) {
      const wanted = new Map(specs.filter(isShared).map((spec) => [spec.name, spec]));
      for (const [name, stocked] of shared) {
        if (wanted.has(name) || stocked.record.label === PUBLIC) continue;
        shared.delete(name);
        await takeOut(stocked, signal);
      }
      const topics = new Map<string, string>();
      const missing = [...wanted.values()].filter(({ name }) => !shared.has(name));
      for (const spec of missing) shared.set(spec.name, await provide(spec, topics, signal));
      if (planter.needsRestart && missing.length > 0) await app.start({ signal, fresh: true });
    },
    hasStale: () => stale,
    async clear(signal) {
      await planter.clear(signal).catch(asCleanUpFailure);
      shared.clear();
      stale = false;
    },
    async take(specs, run, signal) {
      const topics = new Map<string, string>();
      const all: Stocked[] = [];
      for (const spec of specs)
        all.push((isShared(spec) && shared.get(spec.name)) || (await provide(spec, topics, signal, run)));
      const own = all.filter((stocked) => stocked.key !== undefined && shared.get(stocked.record.name) !== stocked);
      const wait = () => sleep(stock.lagMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      if (own.length > 0 && planter.needsRestart) await app.start({ signal, fresh: true });
      if (own.length > 0 && stock.lagMs > 0) await wait();
      return {
        records: all.map(({ record }) => record),
        async release() {
          const removed = own.splice(0);
          for (const stocked of removed) await takeOut(stocked, signal);
          if (removed.length > 0 && stock.lagMs > 0) await wait();
        },
      };
    },
  };
  return stock;
}

function asCleanUpFailure(error: unknown): never {
  if (!(error instanceof Problem) || (error.kind !== "setup" && error.kind !== "http_error")) throw error;
  throw new Problem("cleanup_failed", `a test record could not be removed: ${error.message}`, error.remedy, error.seen);
}
