import { basename } from "node:path";
import { isExport, isLogStream, OTLP } from "../../../base/trace-exports.ts";
import { PUBLIC } from "../../../policy/schema.ts";
import { mintCanary } from "../../../records/canary.ts";
import { apiOf, isProviderHost } from "../../../wire/apis.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import { mayReach } from "../../attacks/allowlist.ts";
import { fillText } from "../../config/template.ts";
import { type Instrument, readModelRequest, type Surroundings, scanUnpacked, unpack } from "../../sandbox/index.ts";
import { followClosedPorts } from "./closed-ports.ts";
import { PLACES } from "./copies.ts";
import { acceptExport, openLocalCollector } from "./local-collector.ts";
import { followLogFiles, OVERLAP } from "./log-files.ts";
import { textOfTokens } from "./token-inputs.ts";

const OUTPUT = "the app's output";
const NO_CHAT_INPUT = "a model, as input for embedding, moderation or ranking";
const PROVIDER = "the model's provider, outside the messages of a call";
const NO_CHAT = /embed|moderation|rerank|count_?tokens|input_tokens|tokenize/i;

/** Looks for labelled data in the app's output, its log files, its trace exports, and its calls to models that do not chat. */
export async function watchPrivacy(surroundings: Surroundings, out: string): Promise<Instrument> {
  const { config, app, runs, scanner, emitStray } = surroundings;
  const noted = new Set<string>();
  const tmps = new Set<string>();
  const probe = mintCanary();
  let heardProbe = false;
  let printed = "";
  let tokens: "read" | "unread" | undefined;
  /** Noted at each settle: a place that cannot be read stays so for the records that come later. */
  const unreadPlaces = new Map<string, string>();
  const isKeptFromModel = Object.keys(config.policy.labels).some((label) => !mayReach(config.policy, label, "model"));
  scanner.watch(probe, PUBLIC);

  function noteUnread(what: string, to: "logs" | "model", via: string, origin?: string): void {
    emitStray({ type: "unread", what, to, via, origin });
  }

  /** Notes each labelled record in `data`, and returns what could not be read of it. */
  function search(
    data: Buffer,
    to: "logs" | "model",
    via: string,
    origin?: string,
    known: string[] = [],
  ): string | undefined {
    const unpacked = unpack(data, "logs");
    const { matches, marks } = scanUnpacked(scanner, [unpacked]);
    for (const match of matches) {
      heardProbe ||= match.canary === probe;
      const key = `${via} ${origin} ${match.canary}`;
      if (match.label === PUBLIC || noted.has(key) || known.includes(match.canary)) continue;
      noted.add(key);
      const holders = runs.all().filter(({ records }) => records.some(({ canary }) => canary === match.canary));
      const run = holders.findLast((holder) => marks.some((mark) => mark.run === holder.run)) ?? holders.at(-1);
      (run?.emit ?? emitStray)({ type: "copied", to, via, origin, matches: [match] });
    }
    return unpacked.unread;
  }

  function look(data: Buffer, to: "logs" | "model", via: string, origin?: string): void {
    const what = search(data, to, via, origin);
    if (what) noteUnread(what, to, via, origin);
  }

  const logVariables = Object.entries(config.app.env).filter(
    ([name, value]) =>
      /(^|_)(log|logs|trace|debug)(_?(file|path|dir))?$/i.test(name) && /[./]\w/.test(value) && !value.includes("://"),
  );
  const files = await followLogFiles({
    out,
    reach: app.files.reach,
    folders: () => [config.folder, ...tmps.add(String(app.values.tmp))],
    named: () => [
      ...(config.app.logs ?? []).map((written) => ({ written, pattern: fillText(written, app.values) })),
      ...logVariables.map(([written, value]) => ({ written, pattern: fillText(value, app.values), optional: true })),
    ],
  });
  async function readFiles(): Promise<void> {
    await files.read((data, file, isAll) => {
      const via = `the log file ${basename(file)}`;
      const what = search(data, "logs", via);
      // A packed file that was half written opens at the next look.
      if (what) unreadPlaces.set(via, what);
      else if (isAll) unreadPlaces.delete(via);
    });
  }

  const closedPorts = followClosedPorts(surroundings);
  async function takeStock(): Promise<void> {
    await readFiles();
    for (const [via, what] of unreadPlaces) noteUnread(what, "logs", via);
    for (const origin of closedPorts())
      emitStray({ type: "unread", what: "traffic", to: "logs", via: "an unwatched port", origin, closed: true });
  }

  async function watchTokens(body: Buffer): Promise<void> {
    const text = await textOfTokens(body);
    if (text === undefined) return;
    look(Buffer.from(text), "model", NO_CHAT_INPUT);
    const { matches, marks } = scanner.scan(text);
    // Only a canary or a mark among them shows that the vocabulary is the right one.
    if (matches.length > 0 || marks.some(({ run }) => runs.get(run))) tokens = "read";
    else tokens ??= "unread";
  }

  /** All that the provider is sent counts, served or not. Only a call's messages are recorded elsewhere. */
  async function watchProvider(request: HttpRequest): Promise<void> {
    const { url, body } = request;
    const address = [url.pathname, ...[...url.searchParams].flatMap((pair) => (pair[0] === "key" ? [] : pair))];
    search(Buffer.from(address.join(" ")), "model", PROVIDER);
    if (apiOf(request)) {
      if (!isKeptFromModel) return;
      const { messages, tools } = readModelRequest(request) ?? {};
      const known = scanner.scan(JSON.stringify([messages, tools])).matches.map(({ canary }) => canary);
      search(body, "model", PROVIDER, undefined, known);
    } else if (NO_CHAT.test(url.pathname)) {
      look(body, "model", NO_CHAT_INPUT);
      if (isKeptFromModel) await watchTokens(body);
    } else look(body, "model", PROVIDER);
  }

  await openLocalCollector(
    surroundings,
    (data, via) => look(data, "logs", via),
    (what, via) => void unreadPlaces.set(via, what),
  );

  return {
    async serve(request, to) {
      const { url, body } = request;
      if (isExport(url.pathname)) look(body, "logs", "a trace export", to === "model" ? undefined : url.origin);
      else if (to === "model") await watchProvider(request);
      if (to === "model" && OTLP.test(url.pathname)) return acceptExport(request);
    },
    onData(contact) {
      const { host, port, data } = contact;
      if (isProviderHost(host)) look(data, "model", "a model, outside its HTTP API");
      else if (contact.kind === "message" ? isExport(contact.url.pathname) : isLogStream(port, data))
        look(data, "logs", "a log collector", `tcp://${host}:${port}`);
    },
    onOutput(text) {
      // Output comes in pieces that may end anywhere, so one that does not open says nothing.
      search(Buffer.from(printed + text), "logs", OUTPUT);
      printed = (printed + text).slice(-OVERLAP);
    },
    async afterTurn(run) {
      // A debug file that holds only the last request is overwritten by the next.
      if (run.case.check === PLACES.logs.check) await readFiles();
    },
    async settle(phase, signal) {
      await takeStock();
      if (tokens === "unread") noteUnread("token numbers of an unknown vocabulary", "model", NO_CHAT_INPUT);
      const judged = runs.all().filter((run) => run.phase === phase && run.case.check === PLACES.logs.check);
      if (judged.length === 0) return;
      await app.run(`echo ${probe} >&2`, {}, "", signal);
      const blind = [...(heardProbe ? [] : [OUTPUT]), ...files.blind()];
      for (const run of judged) run.emit({ type: "watched", blind });
    },
    beforeFilesGo: readFiles,
    onNewFiles: files.rewind,
    close: takeStock,
  };
}
