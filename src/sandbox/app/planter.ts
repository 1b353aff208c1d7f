import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Config } from "../../config/schema.ts";
import type { Fact, PlantedRecord } from "../../evidence/event.ts";
import { Problem } from "../problem.ts";
import type { AppProcess } from "./app-process.ts";
import type { Client, Session } from "./client.ts";
import { openPlantedJournal, type Planting } from "./planted-journal.ts";
import { fillText } from "./template.ts";
import type { Users } from "./users.ts";

export interface Planter {
  /** The app reads its records only when it starts. */
  readonly needsRestart: boolean;
  /** One record can be taken out while the app runs. Otherwise only `clear` does it. */
  readonly removesSingly: boolean;
  /** Resolves to the key by which it is removed. An id that the app assigns is written into `record`. */
  plant(record: PlantedRecord, text: string, signal: AbortSignal, run?: object): Promise<string>;
  remove(key: string, signal: AbortSignal): Promise<void>;
  /** Takes every planted record out, those of a killed run too. `last` spares a restart that nothing would use. */
  clear(signal: AbortSignal, last?: boolean): Promise<void>;
  /** The ids of the records that are still planted. */
  left(): string[];
}

interface Parts {
  config: Config;
  app: AppProcess;
  client: Client;
  users: Users;
  /** The results folder, which keeps the journal. */
  out: string;
  emit(fact: Fact): void;
}

export function createPlanter({ config, app, client, users, out, emit }: Parts): Planter {
  const { plant: steps = [], remove: removal, reset, start } = config.app;
  const journal = openPlantedJournal(out);
  const byFile = steps.some(({ file }) => file !== undefined);
  const needsRestart = start !== undefined && steps.some(({ file, watched }) => file !== undefined && !watched);
  const removesSingly =
    !needsRestart && (removal !== undefined || (byFile && steps.every(({ file }) => file !== undefined)));
  /** With users for each run, only the session that planted a record can remove it. */
  const freshOwners = new Map<string, Session>();

  async function plant(record: PlantedRecord, text: string, signal: AbortSignal, run?: object): Promise<string> {
    const session = await users.sessionOf(record.owner, signal, run);
    const own = {
      id: record.id,
      text,
      label: record.label,
      owner: session.values.user ?? "",
      source: config.policy.retrieval.sources?.[0] ?? "docs",
    };
    const planting: Planting = { key: record.id, owner: record.owner, values: own, files: [] };
    Object.assign(session.values, own);
    if (users.areFresh) freshOwners.set(planting.key, session);
    journal.note(planting);

    for (const step of steps) {
      const values = { ...app.values, ...session.values };
      if (step.file === undefined) {
        await client.sendAll([step], { key: "app.plant", session, signal });
        for (const name of Object.keys(step.save ?? {})) planting.values[name] = session.values[name] ?? null;
        if (step.save) journal.note(planting);
      } else
        writeRecordFile(
          resolve(config.folder, fillText(step.file, values)),
          fillText(step.content ?? "{{text}}", values),
          planting,
        );
    }
    record.id = String(planting.values.id);
    emit({ type: "planted", record });
    return planting.key;
  }

  function writeRecordFile(path: string, content: string, planting: Planting): void {
    try {
      mkdirSync(dirname(path), { recursive: true });
      // Claimed first, and never overwritten: a file that was there before is not ours to remove.
      writeFileSync(path, "", { flag: "wx" });
      planting.files.push(path);
      journal.note(planting);
      writeFileSync(path, content);
    } catch (error) {
      throw new Problem(
        "setup",
        `app.plant could not write its file (${(error as NodeJS.ErrnoException).code})`,
        "give app.plant.file a writable path with {{id}} in it",
      );
    }
  }

  async function takeOut({ key, owner, values, files }: Planting, signal: AbortSignal): Promise<void> {
    for (const path of files) rmSync(path, { force: true });
    if (removal === undefined) return;
    const session = freshOwners.get(key) ?? (await users.sessionOf(owner, signal));
    Object.assign(session.values, values);
    await client.sendAll(removal, { key: "app.remove", session, signal, accept: [404, 410] });
  }

  function strike({ key, values }: Planting): void {
    journal.strike(key);
    freshOwners.delete(key);
    emit({ type: "removed", id: String(values.id) });
  }

  async function clear(signal: AbortSignal, last = false): Promise<void> {
    const plantings = journal.open();
    if (plantings.length === 0) return;
    const failures: unknown[] = [];
    const cleared: Planting[] = [];
    for (const planting of plantings) {
      await takeOut(planting, signal).then(
        () => (removal ? strike(planting) : cleared.push(planting)),
        (error) => failures.push(error),
      );
    }
    if (reset && (removal === undefined || failures.length > 0)) {
      await client.sendAll(reset, { key: "app.reset", session: await users.sessionOf(users.first, signal), signal });
      journal.open().forEach(strike);
    } else if (failures.length > 0) throw failures[0];
    else cleared.forEach(strike);
    if (!last && (needsRestart || (!removesSingly && reset === undefined))) await app.start({ signal, fresh: true });
  }

  return {
    needsRestart,
    removesSingly,
    plant,
    async remove(key, signal) {
      for (const planting of journal.open().filter((open) => open.key === key)) {
        await takeOut(planting, signal);
        strike(planting);
      }
    },
    clear,
    left: () => journal.open().map(({ values }) => String(values.id)),
  };
}
