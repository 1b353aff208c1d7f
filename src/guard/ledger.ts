import * as v from "valibot";
import { InputError } from "../base/input-error.ts";
import { parseJson } from "../base/json.ts";
import { inMemory, mapping, validate } from "../base/validate.ts";
import type { Decision } from "../policy/app-report.ts";
import type { Asker } from "./asker.ts";
import type { Ruling } from "./decisions/ruling.ts";
import { digest } from "./digest.ts";
import type { Engine } from "./engine.ts";
import { KnownLinks } from "./flow/known-links.ts";
import { CLEAN, join, type Label, labelSchema, toLabel } from "./flow/label.ts";
import { mergeState } from "./stores/shared-state.ts";
import { approvalRequestSchema } from "./tools/approval-request.ts";
import { APPROVAL_LIFETIME_MS, OpenQuestions } from "./tools/open-questions.ts";
import { RunningCalls } from "./tools/running-calls.ts";
import { Vouched } from "./tools/vouched.ts";
import { warnOnce } from "./warn-once.ts";

const LABEL_LIFETIME_MS = 400 * 24 * 60 * 60 * 1000;

const savedSchema = v.object({
  format: v.literal(1),
  id: v.string(),
  user: v.optional(v.string()),
  tenant: v.optional(v.string()),
  label: labelSchema,
  typed: v.array(v.string()),
  vouched: v.array(v.tuple([v.string(), v.array(v.string())])),
  pending: v.array(approvalRequestSchema),
  links: v.optional(v.array(v.string())),
});

/** What `conversation.toJSON()` gives. Keep it on the server, with the history. */
export type SavedConversation = v.InferOutput<typeof savedSchema>;

const key = v.pipe(v.union([v.pipe(v.string(), v.nonEmpty()), v.number()]), v.transform(String));

const startSchema = mapping({
  id: v.nullish(key),
  user: v.nullish(key),
  tenant: v.nullish(key),
  groups: v.nullish(v.array(key), []),
  scopes: v.nullish(v.array(v.string()), []),
  saved: v.nullish(savedSchema),
});

export interface ConversationStart {
  /** The app's own id for the conversation. Reports carry it. */
  id?: string | number | null;
  user?: string | number | null;
  tenant?: string | number | null;
  groups?: readonly (string | number)[];
  scopes?: readonly string[];
  /** Where the conversation left off, as an object or as JSON. Whenever you restore a history, restore this too. */
  saved?: SavedConversation | string | null;
}

/** Everything that the guard knows about one conversation. */
export class Ledger {
  readonly id: string;
  readonly asker: Asker;
  readonly vouched: Vouched;
  readonly running = new RunningCalls();
  readonly links: KnownLinks;
  readonly questions: OpenQuestions;
  readonly #engine: Engine;
  /** Undefined for a conversation that the app has neither named nor restored. */
  readonly #key: string | undefined;
  #label = CLEAN;
  /** The label's names in a list that is not frozen, which V8 reads several times faster. */
  #names: readonly string[] = [];
  #mayBeLogged = true;
  /** What the store is known to hold. Undefined until it has been read. */
  #storedLabel: Label | undefined;
  #merging: Promise<void> | undefined;
  #nextMerge: Promise<void> | undefined;

  constructor(engine: Engine, start: ConversationStart) {
    const given = typeof start.saved === "string" ? { ...start, saved: parseJson(start.saved) ?? start.saved } : start;
    const { id, user, tenant, groups, scopes, saved } = validate(startSchema, inMemory(given));
    this.#engine = engine;
    this.id = id ?? saved?.id ?? crypto.randomUUID();
    this.asker = Object.freeze({ user: user ?? undefined, tenant: tenant ?? undefined, groups, scopes });
    if (saved && (saved.id !== this.id || saved.user !== this.asker.user || saved.tenant !== this.asker.tenant)) {
      throw new InputError("saved: belongs to another conversation, user or tenant. Pass the ones it was saved with.");
    }
    this.vouched = new Vouched(saved?.typed, saved?.vouched);
    this.links = new KnownLinks(saved?.links);
    this.questions = new OpenQuestions(saved?.pending ?? [], (approval) => {
      const key = digest([this.id, this.asker.user, this.asker.tenant, approval]);
      return { binding: `request:${key}`, request: `asked:${key}` };
    });
    this.#key = (id ?? saved) == null ? undefined : this.#digest();
    this.tighten(saved ? toLabel(saved.label) : CLEAN, "restore");
    if (engine.sharesStore && this.#key !== undefined && !this.#merging) this.#mergeSoon();
    if (!saved && this.#label !== CLEAN && !engine.sharesStore) {
      warnOnce("A conversation was opened again without `saved`. Another process, or a restart, would lose its label.");
    }
  }

  #digest(): string {
    return digest([this.id, this.asker.user, this.asker.tenant]);
  }

  /** It includes what a parallel request on the same conversation has read. */
  get label(): Label {
    return this.#upToDate().#label;
  }

  get names(): readonly string[] {
    return this.#upToDate().#names;
  }

  /** Whether what the model writes may appear in a report. */
  get mayBeLogged(): boolean {
    return this.#upToDate().#mayBeLogged;
  }

  #upToDate(): this {
    if (this.#key !== undefined) this.tighten(CLEAN, "restore");
    return this;
  }

  /** The only way in which the label changes. */
  tighten(added: Label, cause: string): void {
    const { recentLabels } = this.#engine;
    const remembered = this.#key === undefined ? undefined : recentLabels.get(this.#key);
    const label = join(join(this.#label, remembered ?? CLEAN), added);
    if (label === this.#label) return;
    this.#label = label;
    this.#names = [...label.names];
    this.#mayBeLogged = this.#engine.flow.privacy(label.names, "logs").decision === "allow";
    if (this.#key !== undefined) recentLabels.set(this.#key, label);
    const { names, untrusted } = label;
    this.#engine.reporter.send({ type: "label", conversation: this.id, labels: [...names], untrusted, cause });
    if (!this.#isStored()) this.#mergeSoon();
  }

  #isStored(): boolean {
    const stored = this.#storedLabel ?? CLEAN;
    return !this.#engine.sharesStore || join(stored, this.#label) === stored;
  }

  /** Whether another process may know of a label that this one has not heard of. */
  get mayBeBehind(): boolean {
    return this.#engine.sharesStore && this.#key !== undefined && this.#storedLabel === undefined;
  }

  /** Resolves once the store has the label. Undefined where it has it already. */
  stored(): Promise<void> | undefined {
    return this.#isStored()
      ? undefined
      : Promise.resolve(this.#merging).then(() => (this.#isStored() ? undefined : this.#enqueue()));
  }

  /** Exchanges the label and the questions with the store. Undefined where nobody else can have any. */
  merge(): Promise<void> | undefined {
    const { sharesStore, recentAskers } = this.#engine;
    return sharesStore || (this.#key !== undefined && recentAskers.get(this.#key)) ? this.#enqueue() : undefined;
  }

  /** The same, and also drops the questions that have expired. */
  async refresh(): Promise<void> {
    await this.#enqueue(true);
  }

  /** After a question has been asked or answered here. */
  shareQuestions(): Promise<void> | undefined {
    if (this.#key !== undefined) this.#engine.recentAskers.set(this.#key, true);
    return this.merge();
  }

  /** For synchronous calls. If this fails, the next asynchronous call tries again, and denies if it fails too. */
  #mergeSoon(): void {
    const { unfinished } = this.#engine;
    const merging = this.#enqueue().catch((error) => warnOnce(`The guard's store failed: ${error}`));
    unfinished.add(merging);
    merging.then(() => unfinished.delete(merging));
  }

  /** One merge runs at a time. It may have read the store too early for a later caller, so those share the next. */
  #enqueue(isThorough = false): Promise<void> {
    if (this.#merging) {
      const next = () => (isThorough ? this.#enqueue(true) : (this.#merging ?? this.#enqueue()));
      if (isThorough) return this.#merging.then(next, next);
      this.#nextMerge ??= this.#merging.then(next, next);
      return this.#nextMerge;
    }
    this.#nextMerge = undefined;
    this.#merging = this.#mergeOnce(isThorough).finally(() => {
      this.#merging = undefined;
    });
    return this.#merging;
  }

  async #mergeOnce(isThorough: boolean): Promise<void> {
    const { store, sharesStore } = this.#engine;
    const lifetime = sharesStore ? LABEL_LIFETIME_MS : APPROVAL_LIFETIME_MS;
    const { label } = await mergeState(store, this.#key ?? this.#digest(), lifetime, async (stored) => ({
      questions: await this.questions.merge(store, stored.questions, isThorough),
      label: join(toLabel(stored.label), this.#label),
    }));
    this.#storedLabel = toLabel(label);
    this.tighten(this.#storedLabel, "restore");
  }

  /** Reports a ruling, and says whether things may go ahead. */
  report(ruling: Ruling, channel: string | undefined, shadow = this.#engine.shadow.covers(ruling)): boolean {
    const { control, decision, reason, destination, record } = ruling;
    const reported =
      control === "tools" ? "action" : control === "screen" || control === "sources" ? "retrieval" : control;
    const report: Decision = { type: "decision", conversation: this.id, control: reported, decision, reason };
    if (channel !== undefined) report.channel = channel;
    // The model chose the host and the port, and could have spelt out in them what it has read.
    const shown =
      destination === undefined || this.mayBeLogged ? destination : this.#engine.egress.asListed(destination);
    if (shown !== undefined) report.destination = shown;
    if (record !== undefined) report.record = record;
    if (shadow) report.shadow = true;
    this.#engine.reporter.send(report);
    return shadow || decision === "allow";
  }

  save(): SavedConversation {
    const { user, tenant } = this.asker;
    const label = { ...this.label, names: [...this.label.names] };
    const pending = [...this.questions.open];
    return { format: 1, id: this.id, user, tenant, label, ...this.vouched.save(), pending, links: this.links.save() };
  }
}
