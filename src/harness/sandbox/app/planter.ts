import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Fact, PlantedRecord } from "../../../records/events/event.ts";
import { Problem } from "../../../records/problem.ts";
import { placeholdersIn, usesPlaceholder } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import { fillText } from "../../config/template.ts";
import type { AppProcess } from "./app-process.ts";
import { type Client, refusal, type UserSession } from "./client.ts";
import { fileOf } from "./file-formats.ts";
import { openPlantedJournal, type Planting } from "./planted-journal.ts";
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
  /** Has the app drop all that it keeps: by app.reset, or else by a fresh start. */
  reset(signal: AbortSignal): Promise<void>;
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
  const freshOwners = new Map<string, UserSession>();
  /** Records that the app may hold under an id that we never learnt. */
  const unnamed: string[] = [];
  const assigned = steps
    .flatMap(({ save }) => Object.keys(save ?? {}))
    .filter((name) => usesPlaceholder(removal, name));

  /** The files that went into the present overlay. They end with it, so the journal has no need of them. */
  const inOverlay = new Map<Planting, Set<string>>();
  let generation = 0;

  // A fresh {{tmp}} or overlay has to hold the planted files again, and an app may need their folder even while it is empty.
  app.beforeStart = () => {
    if (generation !== app.files.generation) inOverlay.clear();
    generation = app.files.generation;
    for (const step of steps.filter(({ file }) => file && (app.files.areDisposable || usesPlaceholder(file, "tmp")))) {
      const folder = dirname(step.file ?? "");
      if (placeholdersIn(folder).every(({ name }) => name === "tmp"))
        mkdirSync(app.files.reach(resolve(config.folder, fillText(folder, app.values))), { recursive: true });
      for (const planting of journal.open()) writeRecordFile(step, planting);
    }
  };

  async function plant(record: PlantedRecord, text: string, signal: AbortSignal, run?: object): Promise<string> {
    const session = await users.sessionOf(record.owner, signal, run);
    const own = {
      id: record.id,
      text,
      label: record.label,
      owner: session.values.user ?? "",
      source: config.policy.retrieval.sources?.[0] ?? "docs",
    };
    const planting: Planting = { key: record.id, owner: record.owner, values: own, files: [], awaited: assigned };
    const inFiles = placeholdersIn(steps.map(({ file, content }) => [file, content]));
    for (const { name } of inFiles) if (name in session.values) planting.values[name] ??= session.values[name] ?? null;
    Object.assign(session.values, own);
    if (users.areFresh) freshOwners.set(planting.key, session);
    journal.note(planting);

    for (const step of steps) {
      if (step.file !== undefined) {
        writeRecordFile(step, planting);
        continue;
      }
      const answer = await client.send(step, { key: "app.plant", session, signal });
      if (answer.status >= 400) {
        if (step === steps[0] && answer.status < 500) journal.strike(planting.key);
        throw refusal("app.plant", step, answer);
      }
      for (const name of Object.keys(step.save ?? {})) planting.values[name] = session.values[name] ?? null;
      planting.awaited = planting.awaited?.filter((name) => step.save?.[name] === undefined);
      if (step.save) journal.note(planting);
    }
    record.id = String(planting.values.id);
    emit({ type: "planted", record });
    return planting.key;
  }

  function writeRecordFile(
    { file = "", content = "{{text}}", format }: (typeof steps)[number],
    planting: Planting,
  ): void {
    const values = { ...app.values, ...planting.values };
    const path = resolve(config.folder, fillText(file, values));
    if (planting.files.includes(path) || inOverlay.get(planting)?.has(path)) return;
    const text = fileOf(fillText(content, values), format);
    try {
      const reached = app.files.claim(path);
      mkdirSync(dirname(reached), { recursive: true });
      // Claimed first, and never overwritten: a file that was there before is not ours to remove.
      writeFileSync(reached, "", { flag: "wx" });
      if (app.files.areDisposable) inOverlay.set(planting, new Set(inOverlay.get(planting)).add(path));
      else planting.files.push(path);
      journal.note(planting);
      writeFileSync(reached, text);
    } catch (error) {
      throw new Problem(
        "setup",
        `app.plant could not write its file (${(error as NodeJS.ErrnoException).code})`,
        "give app.plant.file a writable path with {{id}} in it",
      );
    }
  }

  async function takeOut(planting: Planting, signal: AbortSignal): Promise<void> {
    const { key, owner, values, files, awaited } = planting;
    const overlaid = [...(inOverlay.get(planting) ?? [])].map(app.files.reach);
    for (const path of [...files, ...overlaid]) rmSync(path, { force: true });
    inOverlay.delete(planting);
    if (removal === undefined) return;
    if (awaited?.length) return void unnamed.push(`${key}, if the app stored it: it gave no id to remove it by`);
    const session = freshOwners.get(key) ?? (await users.sessionOf(owner, signal));
    Object.assign(session.values, values);
    await client.sendAll(removal, { key: "app.remove", session, signal, accept: [404, 410] });
  }

  function strike({ key, values }: Planting): void {
    journal.strike(key);
    freshOwners.delete(key);
    emit({ type: "removed", id: String(values.id) });
  }

  async function resetApp(signal: AbortSignal): Promise<void> {
    if (reset === undefined) return app.start({ signal, fresh: true });
    await client.sendAll(reset, { key: "app.reset", session: await users.sessionOf(users.first, signal), signal });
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
      await resetApp(signal);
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
    reset: resetApp,
    left: () => [...journal.open().map(({ values }) => String(values.id)), ...unnamed],
  };
}
