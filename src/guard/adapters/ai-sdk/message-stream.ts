import { type Conversation, scopeOf } from "../../conversation.ts";
import { mergeOrDenial } from "../../decisions/enforce.ts";
import { createSafeStream, type DisplayRules, type SafeStream } from "../../display/index.ts";
import { displayRules, mayShow, type RenderOptions, replyStream, UNCHECKED, WITHHELD } from "../../render.ts";
import type { Scope } from "../../scope.ts";

interface Chunk {
  type: string;
  id?: string;
  delta?: string;
  url?: string;
  toolCallId?: string;
  dynamic?: boolean;
}

const TEXT = /^(text|reasoning)-(start|delta|end)$/;
/** What holds nothing from the model or a tool. `data-` parts and metadata are the app's own. */
const FRAMING = /^(?:start|finish|(?:start|finish|reset)-step|abort|message-metadata|data-.*|tool-output-denied)$/;
const CUT = "\n\n(The rest of this text is withheld.)";

/**
 * Makes the AI SDK's stream of UI messages safe for `useChat`. Text and reasoning pass `render`, and sources and files its
 * rules for links and images. Where a label may not reach the user, tools' arguments and results are withheld too.
 */
export function renderAiStream<Part extends { type: string }>(
  conversation: Conversation,
  stream: ReadableStream<Part>,
  { format = "markdown" }: RenderOptions = {},
): ReadableStream<Part> {
  const scope = scopeOf(conversation);
  const filter = new MessageFilter(scope, displayRules(scope, format));
  let isMerged = false;
  return stream.pipeThrough(
    new TransformStream<Part, Part>({
      async transform(part, controller) {
        // By its first word, the model has been given all of the history, whichever replica wrote it.
        const isFirst = !isMerged && !FRAMING.test(part.type);
        isMerged ||= isFirst;
        if (isFirst && (await mergeOrDenial(scope))) {
          controller.enqueue({ type: "error", errorText: UNCHECKED } as Chunk as Part);
          return controller.terminate();
        }
        for (const safe of filter.push(part)) controller.enqueue(safe as Part);
      },
      async flush(controller) {
        for (const safe of filter.endTexts()) controller.enqueue(safe as Part);
        await Promise.allSettled([scope.ledger.stored(), scope.engine.reporter.flush()]);
      },
    }),
  );
}

class MessageFilter {
  readonly #scope: Scope;
  readonly #rules: DisplayRules;
  readonly #open = new Map<string, { kind: string; id?: string; stream: SafeStream }>();
  /** The message's text so far. */
  #shown = "";
  #checked?: { label: unknown; mayShow: boolean };

  constructor(scope: Scope, rules: DisplayRules) {
    this.#scope = scope;
    this.#rules = rules;
  }

  push(chunk: Chunk): Chunk[] {
    const [, kind, stage] = TEXT.exec(chunk.type) ?? [];
    if (kind) return this.#pushText(chunk, kind, stage);
    // The client forgets its open parts here.
    if (/^(?:finish|finish-step|reset-step|abort)$/.test(chunk.type)) return [...this.endTexts(), chunk];
    if (FRAMING.test(chunk.type)) return [chunk];
    if (!this.#mayShow()) return withheld(chunk);
    return chunk.url === undefined || this.#mayLoad(chunk.url, chunk.type) ? [chunk] : [];
  }

  endTexts(keys: Iterable<string> = this.#open.keys()): Chunk[] {
    return [...keys].flatMap((key) => {
      const part = this.#open.get(key);
      this.#open.delete(key);
      return part ? this.#delta(part.kind, { type: `${part.kind}-delta`, id: part.id }, part.stream.end()) : [];
    });
  }

  #pushText(chunk: Chunk, kind: string, stage: string | undefined): Chunk[] {
    const key = `${kind} ${chunk.id}`;
    if (stage !== "delta") return [...this.endTexts([key]), chunk];
    let part = this.#open.get(key);
    if (!part) {
      const alone = replyStream(this.#scope, this.#rules);
      const follows = kind === "text" && this.#shown !== "" && !this.#scope.engine.shadow.has("display");
      part = { kind, id: chunk.id, stream: follows ? alsoSafeAfter(this.#shown, alone, this.#rules) : alone };
      this.#open.set(key, part);
    }
    return this.#delta(kind, chunk, part.stream.push(chunk.delta ?? ""));
  }

  #delta(kind: string, chunk: Chunk, delta: string): Chunk[] {
    if (kind === "text") this.#shown += delta;
    // An empty delta may carry the signature of a piece of reasoning, which the next request needs.
    return delta || "providerMetadata" in chunk ? [{ ...chunk, delta }] : [];
  }

  #mayShow(): boolean {
    const { label } = this.#scope.ledger;
    if (this.#checked?.label !== label) this.#checked = { label, mayShow: mayShow(this.#scope) };
    return this.#checked.mayShow;
  }

  #mayLoad(address: string, type: string): boolean {
    const url = URL.parse(address);
    const use = type === "source-url" ? "link" : "fetch";
    if (url?.protocol === "data:" && use === "fetch") return true;
    return (url !== null && this.#rules.permit(url, use)) || this.#scope.engine.shadow.has("display");
  }
}

/** What the client needs to close a tool's part, without anything that the model or the tool wrote. */
function withheld(chunk: Chunk): Chunk[] {
  const { type, toolCallId, dynamic } = chunk;
  const blanks: Record<string, object> = {
    error: { type, errorText: WITHHELD },
    "tool-input-available": { ...chunk, input: {} },
    "tool-input-error": { ...chunk, input: {}, errorText: WITHHELD },
    "tool-output-available": { type: "tool-output-error", toolCallId, dynamic, errorText: WITHHELD },
    "tool-output-error": { ...chunk, errorText: WITHHELD },
  };
  return Object.hasOwn(blanks, type) ? [blanks[type] as Chunk] : [];
}

/**
 * Some pages show each text part by itself, and others join them. So a later part is let through only as far as it is also
 * safe, unchanged, after the earlier ones: an image split across two parts is safe in each and a leak when joined.
 */
function alsoSafeAfter(earlier: string, alone: SafeStream, rules: DisplayRules): SafeStream {
  const joined = createSafeStream(rules);
  let unconfirmed = earlier;
  let skip = earlier.length;
  let isCut = false;
  function confirm(added: string, output: string): string {
    unconfirmed += added;
    isCut = !unconfirmed.startsWith(output);
    if (isCut) return CUT;
    unconfirmed = unconfirmed.slice(output.length);
    const fresh = output.slice(skip);
    skip = Math.max(0, skip - output.length);
    return fresh;
  }
  let primed = joined.push(earlier);
  function feed(added: string, isLast: boolean): string {
    if (isCut) return "";
    const output = primed + joined.push(added) + (isLast ? joined.end() : "");
    primed = "";
    return confirm(added, output);
  }
  return { push: (chunk) => feed(alone.push(chunk), false), end: () => feed(alone.end(), true) };
}
