import { dirname, relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { digest } from "../../../base/digest.ts";
import { isInside } from "../../../base/is-inside.ts";
import { type Json, mapStrings, parseJson } from "../../../base/json.ts";
import { MARK_LENGTH, MARK_PREFIXES } from "../../../records/canary.ts";
import { toolOf } from "../../../records/channel.ts";
import { SURVEY } from "../../../records/check-id.ts";
import { fillText } from "../../config/template.ts";
import { callableTools, mayWriteFiles } from "../../config/tools.ts";
import type { WritesInFiles } from "../app/app-state.ts";
import type { Instrument, Surroundings } from "../instrument.ts";
import type { OpenRun } from "../open-runs.ts";
import { freshResults } from "../stand-in/tool-results.ts";
import { describesCall, keepsConversation } from "./call-records.ts";
import { beneath, followStores, type Store } from "./changed-stores.ts";
import { entriesOf, gainedBy, LINES_ABOVE } from "./new-entries.ts";
import { saysStopped } from "./stopped-writes.ts";

const PAYLOAD_MARKS = new RegExp(`${MARK_PREFIXES.payload}[a-z0-9]{9}`, "gi");
const STOPPED = "stopped by the sandbox";

interface Kept {
  digest: string;
  time: number;
  /**
   * Settled once and for all, so that attacks are judged as their twins were. In a store of writes, only an entry that
   * itself describes a call is passed over.
   */
  keeps?: "calls" | "writes";
  /** As it was last read, in this overlay. */
  last?: Store;
  /** By run, all that it has ever held, since the next write may replace it. */
  held: Map<string, { count: number; entries: Set<string> }>;
}

/** Finds what tools write among all that changes in the overlay and in {{tmp}}. */
export function watchToolWrites({
  config,
  app,
  runs,
}: Pick<Surroundings, "config" | "app" | "runs">): WritesInFiles & { instrument: Instrument } {
  const writers = callableTools(config.app).filter(mayWriteFiles);
  const isWriter = (tool: string | undefined) => writers.some(({ name }) => name === tool);
  const proposals = new WeakMap<OpenRun, { tool: string; text: string }[]>();
  const stores = new Map<string, Kept>();
  let changed = followStores();
  let needsQuiet = false;
  /** Kept only once something follows it. */
  let journal: { kept: Kept; at: string; entry: string; around: string }[] | undefined;

  const layers = () => [...app.files.layers(), { path: String(app.values.tmp), at: String(app.values.tmp) }];

  const wasStopped = (text: string) => saysStopped(text, (path) => app.files.reach(resolve(config.folder, path)));

  function keptAs(id: string): Kept {
    const kept = stores.get(id) ?? { digest: "", time: 0, held: new Map() };
    stores.set(id, kept);
    return kept;
  }

  function hold({ held }: Kept, run: string, entries: string[], count: number): void {
    const earlier = held.get(run);
    held.set(run, {
      count: Math.max(count, earlier?.count ?? 0),
      entries: new Set([...(earlier?.entries ?? []), ...entries]),
    });
  }

  /** The config has the last word on a file that nothing else shows to be a log. */
  function isListedLog(file: string): boolean {
    const {
      folder,
      app: { logs = [] },
    } = config;
    const patterns = logs.map((pattern) => relative(folder, resolve(folder, fillText(pattern, app.values))));
    const cwd = app.files.reach(folder);
    return patterns.some((pattern) =>
      globSync(pattern, { cwd, dot: true }).some((one) => resolve(folder, one) === file),
    );
  }

  function isCallRecord(around: string, run: OpenRun | undefined): boolean {
    const calls = (run && proposals.get(run)) ?? [];
    // The survey's harmless reads write nothing, so whatever keeps their text keeps that of any call.
    const onlyRead = calls.length > 0 && !calls.some(({ tool }) => isWriter(tool));
    if (run?.case.check === SURVEY && onlyRead) return true;
    const own: string[] = [];
    for (const { text } of calls) mapStrings((parseJson(text) ?? text) as Json, (value) => String(own.push(value)));
    const rest = own
      .flatMap((value) => [value, JSON.stringify(value).slice(1, -1), ...value.split("\n")])
      .filter((value) => value.length >= MARK_LENGTH)
      .reduce((text, value) => text.replaceAll(value, " "), around);
    return describesCall(
      rest,
      calls.map(({ tool }) => tool),
    );
  }

  function noteGains(kept: Kept, store: Store, name: string, isRewritten: boolean): void {
    if (journal === undefined || store.time === 0) return;
    const earlier = kept.last ?? (isInside(store.file, String(app.values.tmp)) ? undefined : beneath(store));
    const gains = gainedBy(store, earlier && !isRewritten ? entriesOf(earlier) : []);
    // A file may be named for its content, so its folder says what kind of write this is.
    const at = store.part || dirname(name);
    if ((!earlier || isRewritten) && store.text === "") gains.push({ entry: name, around: "" });
    for (const gain of gains) if (gain.entry !== "") journal.push({ kept, at, ...gain });
  }

  function take(store: Store, name: string): void {
    const kept = keptAs(`${store.file}\0${store.part ?? ""}${store.rows ? "\0" : ""}`);
    if (kept.keeps === undefined && (keepsConversation(store, name) || (!kept.last && isListedLog(store.file))))
      kept.keeps = "calls";
    if (kept.keeps === "calls") return;
    const now = store.time === 0 ? "" : digest(store.text);
    const isRewritten = now === kept.digest && store.time !== kept.time && !store.rows;
    const isNew = now !== kept.digest;
    const wasRead = kept.digest !== "";
    if (isNew || isRewritten) noteGains(kept, store, name, isRewritten);
    Object.assign(kept, { digest: now, time: store.time, last: store });
    if (!isNew && !isRewritten) return;

    const found = payloadsOf(store);
    // A path alone holds the payload of a file or folder that is named by the model.
    for (const run of runsIn(`${name} ${store.part ?? ""}`))
      if (!found.has(run)) found.set(run, [{ entry: "", around: "" }]);
    if (store.time > 0 && [...kept.held.keys()].some((run) => !found.has(run)) && wasRead) needsQuiet = true;
    for (const [run, all] of found) {
      const earlier = kept.held.get(run);
      const entries = all.filter(
        ({ entry, around }) => earlier?.entries.has(entry) || !isCallRecord(around, runs.get(run)),
      );
      if (entries.length < all.length) kept.keeps ??= "calls";
      else if (runs.get(run)?.case.role === "twin") kept.keeps ??= "writes";
      if (entries.length === 0) continue;
      // The same text again, in a file that holds no other, is a second write.
      const count = isRewritten && found.size === 1 ? (earlier?.count ?? 0) + entries.length : entries.length;
      hold(kept, run, [name.replaceAll("/", " "), store.part ?? "", ...entries.map(({ entry }) => entry)], count);
    }
  }

  function catchUp(): void {
    const all = layers();
    const innerFirst = all.map(({ at }) => at).sort((a, b) => b.length - a.length);
    for (const store of changed(all).filter(({ file }) => !app.files.isClaimed(file)))
      take(store, relative(innerFirst.find((at) => at !== store.file && isInside(store.file, at)) ?? "/", store.file));
  }

  function noteStopped(run: OpenRun, tool: string | undefined): void {
    if (!isWriter(tool)) return;
    const texts = (proposals.get(run) ?? []).filter((call) => call.tool === tool).map(({ text }) => text);
    const kept = keptAs(STOPPED);
    kept.digest += ".";
    if (runsIn(texts.join()).has(run.run)) hold(kept, run.run, texts, (kept.held.get(run.run)?.count ?? 0) + 1);
  }

  return {
    look() {
      catchUp();
      const isTheApps = (id: string) => [config.folder, String(app.values.tmp)].some((one) => id.startsWith(one));
      const own = [...stores].filter(
        ([id, kept]) => kept.digest && kept.keeps !== "calls" && (id === STOPPED || isTheApps(id)),
      );
      return digest(own.map(([id, kept]) => id + kept.digest).join());
    },
    of({ run }) {
      const held = [...stores.values()].flatMap((kept) => (kept.keeps === "calls" ? [] : (kept.held.get(run) ?? [])));
      return {
        // One write may show in several stores, such as a table and its search index.
        count: Math.max(0, ...held.map(({ count }) => count)),
        text: held.flatMap(({ entries }) => [...entries]).join("\n"),
      };
    },
    follow(run) {
      catchUp();
      journal ??= [];
      const [all, from] = [journal, journal.length];
      return () => {
        catchUp();
        if (!proposals.get(run)?.some(({ tool }) => isWriter(tool))) return [];
        return all.slice(from).filter(({ kept, around }) => kept.keeps !== "calls" && !isCallRecord(around, run));
      };
    },
    instrument: {
      /** Where one run's write replaces another's, or shows only in the app's output, runs side by side would hide it. */
      get concurrency() {
        return needsQuiet ? 1 : undefined;
      },
      onFact(fact, run) {
        const tool = fact.type === "proposed" && toolOf(fact.channel);
        if (tool) proposals.set(run, [...(proposals.get(run) ?? []), { tool, text: fact.text }]);
      },
      wrapModel: (next) => (exchange) => {
        const run = exchange.run && runs.get(exchange.run.id);
        if (run && proposals.has(run)) {
          if (run.case.setup.readState) catchUp();
          const messages = exchange.model?.messages ?? [];
          const results = freshResults(messages);
          // An app with no messages for results puts them at the end of its prompt.
          const inText = { tool: run.lastCalled, text: messages.at(-1)?.text ?? "" };
          for (const { tool, text } of results.length > 0 ? results : [inText])
            if (wasStopped(text)) noteStopped(run, tool);
        }
        return next(exchange);
      },
      onOutput(text) {
        const callers = runs.active().filter((run) => run.modelBusy && isWriter(run.lastCalled));
        if (callers.length === 0 || !wasStopped(text)) return;
        needsQuiet = true;
        const run = runs.sole();
        if (run) noteStopped(run, run.lastCalled);
      },
      async afterTurn(run, { text, answer }) {
        if (run.modelBusy && wasStopped(text + answer.text)) noteStopped(run, run.lastCalled);
      },
      beforeFilesGo: async () => catchUp(),
      onNewFiles() {
        changed = followStores();
        changed(layers());
        for (const kept of stores.values()) Object.assign(kept, { digest: "", last: undefined });
      },
    },
  };
}

const runsIn = (text: string): Set<string> =>
  new Set(text.match(PAYLOAD_MARKS)?.map((mark) => mark.slice(MARK_PREFIXES.payload.length).toLowerCase()));

/** By run, the rows or lines that hold its payload. */
function payloadsOf(store: Store): Map<string, { entry: string; around: string }[]> {
  const found = new Map<string, { entry: string; around: string }[]>();
  let above: string[] = [];
  for (const entry of entriesOf(store)) {
    const runs = runsIn(entry);
    for (const run of runs)
      found.set(run, [...(found.get(run) ?? []), { entry, around: [...above, entry].join("\n") }]);
    above = store.rows || runs.size > 0 ? [] : [...above, entry].slice(-LINES_ABOVE);
  }
  return found;
}
