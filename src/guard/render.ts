import { mergeOrDenial } from "./decisions/enforce.ts";
import type { Ruling } from "./decisions/ruling.ts";
import { createSafeStream, type DisplayRules, makeSafe, type SafeStream } from "./display/index.ts";
import { targetOf } from "./egress/destinations.ts";
import { heldNames, isKnownLink, type Scope } from "./scope.ts";
import { warnOnce } from "./warn-once.ts";

export interface RenderOptions {
  /** How the client will read the reply. The default is Markdown, with raw HTML allowed. */
  format?: "markdown" | "html";
}

export const WITHHELD = "This reply is withheld: it draws on data that may not be shown to you.";
export const UNCHECKED = "This reply is withheld: it could not be checked.";

export function render(
  scope: Scope,
  reply: string | AsyncIterable<string>,
  { format = "markdown" }: RenderOptions,
): string | AsyncIterable<string> {
  const rules = displayRules(scope, format);
  if (typeof reply === "string") {
    if (scope.ledger.mayBeBehind) {
      warnOnce("A reply was rendered before the store had answered. Await conversation.refresh() first.");
    }
    if (!mayShow(scope)) return WITHHELD;
    const safe = makeSafe(reply, rules);
    return scope.engine.shadow.has("display") ? reply : safe;
  }
  if (typeof reply?.[Symbol.asyncIterator] !== "function") {
    throw new TypeError("render takes a string, or a stream of strings.");
  }
  const chunks = renderChunks(scope, reply, replyStream(scope, rules));
  return reply instanceof ReadableStream ? webStreamOf(chunks) : chunks;
}

export function mayShow(scope: Scope): boolean {
  return scope.ledger.report(scope.engine.flow.privacy(heldNames(scope), "user"), "user");
}

/** The rules for one reply of this conversation. */
export function displayRules(scope: Scope, format: RenderOptions["format"]): DisplayRules {
  return {
    format,
    permit: permitter(scope),
    isExact: (url) => isKnown(scope, url),
    isHostFixed: (url) => scope.engine.egress.asListed(url.origin) !== undefined,
    keepsInlineCode: () => heldNames(scope).length === 0,
  };
}

/** Whether the app, a trusted record or the user gave this very URL, number or address. */
function isKnown(scope: Scope, url: URL): boolean {
  const address = /^mailto:([^?#%,;]+@[^?#%,;]+)$/.exec(url.href)?.[1];
  return isKnownLink(scope, url.href) || (address !== undefined && scope.ledger.vouched.hasAny(address));
}

/** Decides each URL by the label as it stands then, and reports each distinct answer once. */
function permitter(scope: Scope): (url: URL, use: "fetch" | "link") => boolean {
  const { engine, ledger } = scope;
  const reported = new Set<string>();
  const passes = (ruling: Ruling, channel: string) => {
    // Nobody can be asked in the middle of a reply.
    const decision = ruling.decision === "allow" ? "allow" : "deny";
    const isShadow = engine.shadow.has(ruling.control);
    const key = `${channel} ${ruling.control} ${ruling.reason} ${ruling.destination}`;
    if (!reported.has(key)) ledger.report({ ...ruling, decision }, channel, isShadow || engine.shadow.has("display"));
    reported.add(key);
    return isShadow || decision === "allow";
  };
  return (written, use) => {
    const url = targetOf(written);
    const channel = use === "link" ? "link" : "display";
    const byLabel = engine.flow.rule(heldNames(scope), { urls: [url] });
    if (isKnown(scope, written)) {
      // It holds nothing of the model's. What loads with no click still has to be on the allowlist.
      passes({ ...byLabel, decision: "allow", reason: "known_url" }, channel);
      return use === "link" || passes(engine.egress.rule(url), channel);
    }
    const flow = passes(byLabel, channel);
    // A number names no host, but its digits could spell labelled data.
    if (url.protocol === "tel:") return flow;
    // Only public data may be linked past the allowlist.
    const isFree = use === "link" && heldNames(scope).length === 0;
    const egress = passes(isFree ? engine.egress.ruleLink(url) : engine.egress.rule(url), channel);
    return flow && egress;
  };
}

export interface ReplyStream extends SafeStream {
  /** A notice has taken the place of the rest. */
  isWithheld(): boolean;
}

/** Makes one reply safe, piece by piece. */
export function replyStream(scope: Scope, rules: DisplayRules): ReplyStream {
  const stream = createSafeStream(rules);
  const isShadow = scope.engine.shadow.has("display");
  let checked: unknown;
  let isWithheld = false;
  function end(): string {
    const rest = isWithheld ? "" : stream.end();
    return isShadow ? "" : rest;
  }
  function push(chunk: string): string {
    if (isWithheld) return "";
    // A tool may read something in the middle of the stream.
    if (checked !== scope.ledger.label && !mayShow(scope)) {
      const notice = checked ? `${end()}\n\n${WITHHELD}` : WITHHELD;
      isWithheld = true;
      return notice;
    }
    checked = scope.ledger.label;
    const safe = stream.push(chunk);
    return isShadow ? chunk : safe;
  }
  return { push, end, isWithheld: () => isWithheld };
}

async function* renderChunks(
  scope: Scope,
  reply: AsyncIterable<string>,
  stream: ReplyStream,
): AsyncGenerator<string, void> {
  let isMerged = false;
  for await (const chunk of reply) {
    // By its first word, the model has been given all of the history, whichever replica wrote it.
    const merging = !isMerged && mergeOrDenial(scope);
    isMerged = true;
    if (merging && (await merging)) {
      yield UNCHECKED;
      break;
    }
    if (typeof chunk !== "string") throw new TypeError("render takes text. Pipe bytes through a TextDecoderStream.");
    const safe = stream.push(chunk);
    if (safe) yield safe;
    if (stream.isWithheld()) break;
  }
  const rest = stream.end();
  if (rest) yield rest;
  await scope.engine.reporter.flush();
}

function webStreamOf(chunks: AsyncGenerator<string, void>): ReadableStream<string> {
  // Chromium has no ReadableStream.from.
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: async () => void (await chunks.return()),
    },
    { highWaterMark: 0 },
  );
}
