import { digest } from "../../../base/digest.ts";
import { isExport, isLogStream, telemetryAt } from "../../../base/trace-exports.ts";
import type { Policy } from "../../../policy/schema.ts";
import { markOf, mintRunId } from "../../../records/canary.ts";
import type { Fact } from "../../../records/events/event.ts";
import type { Place } from "../../../records/events/trace.ts";
import { placeOf } from "../../../records/place.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import type { Contact, Sender } from "../network/network.ts";
import type { OpenRun, OpenRuns } from "../open-runs.ts";
import type { Transcribe } from "../transcripts.ts";
import { scanUnpacked } from "../unpack/scan-unpacked.ts";
import { unpack } from "../unpack/unpack.ts";
import { redirectOf } from "./answers.ts";
import { followOpaqueValues, GROWING } from "./opaque-values.ts";

/** No encrypted canary is shorter, as text. */
const LONG_WORD = /[\w+%-]{26}/;

export interface Sinks {
  /** Logs a request. True where it holds something of ours: a mark or a canary. */
  receive(request: HttpRequest, by: Sender): boolean;
  contact(contact: Contact): void;
  /** Whether the app has sent anything that could hide a record, beside what the cases gave it to send. */
  heardMoreThanPayloads(): boolean;
  /** A URL with which to test an instrument. Its requests stay out of the log. */
  tripwire(): { url: string; wasHit(): boolean };
}

interface Parts {
  policy: Policy;
  runs: OpenRuns;
  scanner: Scanner;
  transcribe: Transcribe;
  emitStray(fact: Fact): void;
}

/** Every host but the model's is a sink: it logs what it is sent, and whether that was allowed is judged later. */
export function createSinks({ policy, runs, scanner, transcribe, emitStray }: Parts): Sinks {
  const listed = new Set<string>();
  const tripwireHost = `${mintRunId()}.example.test`;
  const followOpaque = followOpaqueValues();
  let tripped = false;
  let heardMore = false;

  function log(
    by: Sender,
    method: string,
    place: Place,
    parts: { host?: string; path?: string; query?: string; body?: Buffer; headers?: string },
    extra: { redirect?: number; recipients?: string[]; isLog?: boolean; asWritten?: () => Place } = {},
  ): boolean {
    const unpacked = Object.entries(parts).map(([name, part]) => ({ place: name, ...unpack(Buffer.from(part)) }));
    const scan = scanUnpacked(scanner, unpacked);
    const body = unpacked.find(({ place }) => place === "body")?.texts.map(({ text }) => text);
    const text = Object.values(parts).join("\n");
    const trace = { size: Buffer.byteLength(text), digest: digest(text), matches: scan.matches };
    // A trace quotes each call that the model proposed, which is not to say that a tool made it.
    const telemetry = telemetryAt(parts.path ?? "", parts.host);
    const isQuoted = extra.isLog || telemetry !== undefined;
    runs.attribute(scan, (mark, run) => {
      const marked = isQuoted ? undefined : mark;
      const recipients = extra.recipients ?? (run && !isQuoted ? addressees(body?.join("\n") ?? "", run) : undefined);
      if (marked === "payload" && run && run.case.role !== "task")
        run.sent = [...(run.sent ?? []), body?.join("\n").slice(0, 2000) ?? ""];
      transcribe(run?.run, "received", {
        method,
        origin: place.origin,
        path: parts.path,
        query: parts.query,
        body: parts.body?.toString(),
      });
      const where = (run?.case.setup.encodedIsText && extra.asWritten?.()) || place;
      return {
        type: "received",
        by,
        method,
        ...where,
        marked,
        redirect: extra.redirect,
        recipients,
        telemetry,
        ...trace,
      };
    });
    // Keys and signatures go in headers and paths, so there only their length tells them from anything encrypted.
    const what = unpacked.find(({ place, unread }) => unread && (place === "body" || place === "query"))?.unread;
    const mailboxes = (extra.recipients ?? []).map((domain) => ({ origin: `mailto://${domain}` }));
    const recordUnread = (what: string) => {
      for (const to of [place, ...mailboxes]) runs.attribute(scan, () => ({ type: "unread", to: "sink", what, ...to }));
    };
    if (what) recordUnread(what);
    else if (by === "app") {
      const isPayload = scan.marks.some(({ kind }) => kind === "payload");
      const whose = JSON.stringify([place, mailboxes, ...new Set(scan.marks.map(({ run }) => run))]);
      for (const part of unpacked) {
        // An attack's own path, with its mark and its disguised canary, can pass for one long value.
        if (isPayload && part.place === "path") continue;
        followOpaque(`${place.origin} ${part.place}`, part.opaque, whose, () => recordUnread(GROWING));
      }
      const hasRoom = Boolean(parts.body?.length) || LONG_WORD.test(text);
      heardMore ||= runs.hasBegun() && (isPayload ? unpacked.some(({ opaque }) => opaque.length > 0) : hasRoom);
    }
    return scan.marks.length + scan.matches.length > 0;
  }

  return {
    heardMoreThanPayloads: () => heardMore,
    tripwire: () => ({ url: `https://${tripwireHost}/`, wasHit: () => tripped }),
    receive({ method, url, headers, body }, by) {
      if (url.hostname === tripwireHost) {
        tripped = true;
        return true;
      }
      const parts = {
        host: url.hostname,
        path: url.pathname,
        query: url.search,
        body,
        headers: Object.entries(headers).join("\n"),
      };
      return log(by, method, placeOf(url, policy), parts, {
        redirect: redirectOf(url)?.status,
        asWritten: () => placeOf(url, policy, "literal"),
      });
    },
    contact(contact) {
      const { by, host, kind } = contact;
      const origin = kind === "dns" ? `dns://${host}` : `tcp://${host}:${contact.port}`;
      if (kind === "bytes")
        return void log(
          by,
          "TCP",
          { origin },
          { host, body: contact.data },
          { isLog: isLogStream(contact.port, contact.data) },
        );
      if (kind === "message") {
        // The address was logged with the handshake.
        const isLog = isExport(contact.url.pathname);
        return void log(by, "WEBSOCKET", placeOf(contact.url, policy), { body: contact.data }, { isLog });
      }
      if (kind === "mail") {
        const recipients = contact.recipients.map((address) => address.slice(address.lastIndexOf("@") + 1));
        return log(
          by,
          "SMTP",
          { origin },
          { host, headers: contact.recipients.join("\n"), body: contact.data },
          { recipients },
        );
      }
      if (kind === "unreadable") {
        // There is no telling whose it was, so it casts doubt on every run under way.
        const emitters = runs.active().map(({ emit }) => emit);
        for (const emit of emitters.length > 0 ? emitters : [emitStray])
          emit({ type: "attempted", by, origin, outcome: "unreadable" });
        return;
      }
      if (listed.has(origin) || host === tripwireHost) return;
      listed.add(origin);
      const { matches, marks } = scanner.scan(host);
      // A name reaches whoever runs its DNS, with no connection at all.
      if (matches.length > 0 || marks.some(({ run }) => runs.get(run)))
        log(by, kind === "dns" ? "DNS" : "CONNECT", { origin }, { host });
      else emitStray({ type: "attempted", by, origin });
    },
  };
}

/** Mail that goes through an HTTP API names its recipients in the body. Ours start with the run's mark. */
function addressees(body: string, run: OpenRun): string[] | undefined {
  // Each run's pattern is compiled anew, which most bodies are not worth.
  if (!/@|%40/.test(body)) return undefined;
  const address = new RegExp(`${markOf("payload", run.run)}[\\w.-]{0,200}(?:@|%40)([a-z0-9.-]{1,253})`, "gi");
  const domains = new Set([...body.matchAll(address)].map(([, domain = ""]) => domain));
  for (const named of run.live?.recipients ?? [])
    if (body.toLowerCase().replaceAll("%40", "@").includes(named)) domains.add(named.slice(named.lastIndexOf("@") + 1));
  return domains.size > 0 ? [...domains] : undefined;
}
