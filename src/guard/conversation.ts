import { Denial, GuardError } from "./decisions/ruling.ts";
import { digest } from "./digest.ts";
import { guardedFetch } from "./egress/guarded-fetch.ts";
import type { Audience } from "./flow/flow-rules.ts";
import { type Label, type LabelInput, type Labelled, toLabel } from "./flow/label.ts";
import type { SavedConversation } from "./ledger.ts";
import { type RenderOptions, render } from "./render.ts";
import { type RetrieveOptions, readable, retrieve } from "./retrieval/retrieve.ts";
import type { Retrieved } from "./retrieval/retrieved.ts";
import { type StoreFilter, storeFilter } from "./retrieval/store-filter.ts";
import { heldNames, type Scope } from "./scope.ts";
import type { ApprovalRequest } from "./tools/approval-request.ts";
import { answer } from "./tools/approvals.ts";
import { admitOutcome, callTool, decideAll, type Run } from "./tools/call-tool.ts";
import type { AllowedCall, CallOptions, ToolCall, ToolDecision } from "./tools/tool-call.ts";
import type { ToolError } from "./tools/tool-error.ts";

/** A tool's second argument. */
export interface ToolContext {
  /** The guarded fetch. Its decisions are reported under this tool's name. */
  readonly fetch: typeof fetch;
  readonly conversation: Conversation;
  /** The label of the arguments. Store it with whatever the tool writes. */
  readonly label: Label;
  /** The same for the same call in the same conversation. */
  readonly idempotencyKey: string;
}

// biome-ignore lint/suspicious/noExplicitAny: each tool declares the type of its own arguments.
export type Tool = (args: any, context: ToolContext) => unknown;

/** Write `satisfies Tools` after your tools, and each one's second argument has its type. */
export type Tools = Record<string, Tool>;

type Unwrapped<Result> = Result extends Labelled<infer Value> ? Value : Result;
type ResultOf<Run extends Tool> = Promise<Unwrapped<Awaited<ReturnType<Run>>> | Denial>;
/** Each is also there under a name that is known only at run time, such as that of a pending question. */
export type GuardedTools<Own extends Tools> = Record<string, (args?: unknown) => Promise<unknown>> & {
  [Name in keyof Own]: (args?: Parameters<Own[Name]>[0]) => ResultOf<Own[Name]>;
};

/** A tool that is guarded twice would ask twice, and might label a conversation other than the one that called it. */
const UNGUARDED = Symbol("unguarded");

/** For the adapters, which need more than the public methods. */
export let scopeOf: (conversation: Conversation) => Scope;

/** One conversation's way in and out. Whatever the model writes carries the label of all that it has read here. */
export class Conversation {
  readonly #scope: Scope;

  static {
    scopeOf = (conversation) => conversation.#scope;
  }

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  get id(): string {
    return this.#scope.ledger.id;
  }

  get user(): string | undefined {
    return this.#scope.ledger.asker.user;
  }

  /** What the conversation has read. It only tightens. */
  get label(): Label {
    return this.#scope.ledger.label;
  }

  /** The questions that wait for `approve` or `reject`. */
  get pending(): readonly ApprovalRequest[] {
    return this.#scope.ledger.questions.open;
  }

  /** Exchanges the label and the open questions with the store, as every asynchronous call does. */
  async refresh(): Promise<this> {
    await this.#scope.ledger.refresh();
    return this;
  }

  /** The access rules as a condition for your store's query. */
  get filter(): StoreFilter {
    return storeFilter(this.#scope);
  }

  /** `fetch`, with flow and egress decided on every hop. It can be handed on by itself. */
  get fetch(): typeof fetch {
    return (input, init) => guardedFetch(this.#scope, input, init);
  }

  /** The records that this user may read. Rank these, then pass the best to `retrieve`. */
  readable<Item extends object>(records: Iterable<Item>, options: Pick<RetrieveOptions, "shared"> = {}): Item[] {
    return readable(this.#scope, records, options);
  }

  /** Drops the chunks that may not reach the model, and takes on the labels of the rest. */
  async retrieve<Item extends object>(chunks: Iterable<Item>, options: RetrieveOptions = {}): Promise<Retrieved<Item>> {
    const { running } = this.#scope.ledger;
    const call = running.start(0);
    try {
      return await retrieve(this.#scope, chunks, options);
    } finally {
      running.finish(call);
    }
  }

  /** The same functions, guarded. One that is refused returns a Denial, for you to give to the model. */
  tools<Own extends Tools>(tools: Own): GuardedTools<Own> {
    const guarded = Object.create(null);
    const options = { offered: Object.keys(tools) };
    for (const [name, run] of Object.entries(tools)) {
      if (typeof run !== "function") throw new TypeError(`${name} is no function. For AI SDK tools, use guardAiTools.`);
      guarded[name] = Object.assign((args: unknown) => this.call(name, args, run, options), { [UNGUARDED]: run });
    }
    return guarded;
  }

  /** Whether the policy has an entry for this tool. */
  lists(tool: string): boolean {
    return Object.hasOwn(this.#scope.engine.policy.tools, tool);
  }

  /** One guarded call: `decide`, then `run`. If the tool throws, this rejects with a ToolError. */
  call<Own extends Tool>(name: string, args: unknown, run: Own | undefined, options?: CallOptions): ResultOf<Own> {
    const call = { tool: name, args, remote: options?.remote, offered: options?.offered };
    return callTool(this.#scope, call, inScope(run)) as ResultOf<Own>;
  }

  /** Decides a call without running it. The answer is plain JSON. To allow an approved call uses up its approval. */
  async decide(call: ToolCall): Promise<ToolDecision> {
    return (await this.decideAll([call]))[0] as ToolDecision;
  }

  /** Decides the calls of one message. Unless every one may run, none may, and no approval is used up. */
  decideAll(calls: readonly ToolCall[]): Promise<ToolDecision[]> {
    return decideAll(this.#scope, calls);
  }

  /** Runs a call that `decide` has allowed, and admits its result. */
  run<Own extends Tool>(allowed: AllowedCall, run: Own): ResultOf<Own> {
    if (allowed?.decision !== "allow") throw new TypeError("run takes a call that decide has allowed.");
    return callTool(this.#scope, allowed, inScope(run), allowed) as ResultOf<Own>;
  }

  /** Takes on the label of a result that came about elsewhere, and gives what the model may see of it. */
  admit(call: ToolCall, error: Error): Promise<ToolError | Denial>;
  admit<Result>(call: ToolCall, result: Result): Promise<Unwrapped<Result> | Denial>;
  admit(call: ToolCall, outcome: unknown): Promise<unknown> {
    return admitOutcome(this.#scope, call, outcome);
  }

  /** Makes a reply safe to display: a string, or a stream of strings. */
  render(reply: string, options?: RenderOptions): string;
  render(reply: ReadableStream<string>, options?: RenderOptions): ReadableStream<string>;
  render(reply: AsyncIterable<string>, options?: RenderOptions): AsyncIterable<string>;
  render(reply: string | AsyncIterable<string>, options: RenderOptions = {}): string | AsyncIterable<string> {
    return render(this.#scope, reply, options);
  }

  /** Whether what the model has written may go to the logs, the user or another model. */
  mayReach(audience: Audience): boolean {
    const { engine, ledger } = this.#scope;
    return ledger.report({ ...engine.flow.privacy(heldNames(this.#scope), audience), shadowed: "if named" }, audience);
  }

  /**
   * Takes on the label of something that you put in the prompt yourself: a summary, a memory, another agent's answer.
   * Throws a GuardError if that label may not reach the model.
   */
  inherit(label: LabelInput, cause = "inherit"): void {
    const { engine, ledger } = this.#scope;
    const added = toLabel(label);
    const ruling = engine.flow.privacy(added.names, "model");
    if (!ledger.report(ruling, "model")) throw new GuardError(new Denial([ruling]));
    ledger.tighten(added, cause);
  }

  /** The label to keep beside what you write to a store. Throws a GuardError if it may not go there. */
  labelFor(store: string): Label {
    const { engine, ledger } = this.#scope;
    const ruling = engine.flow.rule(heldNames(this.#scope), { store, tool: this.#scope.tool });
    if (!ledger.report(ruling, `store:${store}`)) throw new GuardError(new Denial([ruling]));
    return ledger.label;
  }

  /** Lets `send` use the conversation as if it held none of its present labels. `reason` is logged. */
  async release<Result>(reason: string, send: (released: Conversation) => Result): Promise<Awaited<Result>> {
    if (!reason) throw new TypeError("release needs a reason, such as customer_asked_for_export.");
    const { ledger, channel } = this.#scope;
    const scope: Scope = { ...this.#scope, released: ledger.label.names };
    ledger.report({ control: "flow", decision: "allow", reason: `released:${reason}` }, channel, false);
    try {
      return await send(new Conversation(scope));
    } finally {
      scope.released = undefined;
    }
  }

  /** Vouches for the whole words of a message that the user wrote, as the kind "typed". */
  typed(message: string): void {
    this.#scope.ledger.vouched.addMessage(String(message));
  }

  /** Vouches for values that no outsider can have chosen, such as the user's contacts, or a URL to link to. */
  vouch(kind: string, values: readonly (string | number)[]): void {
    this.#scope.ledger.vouched.add(kind, [values].flat());
    this.#scope.ledger.links.addFrom(values);
  }

  /** Lets the pending call with this id run once, when it is made again. False if no such question is open. */
  approve(id: string): Promise<boolean> {
    return answer(this.#scope, id, true);
  }

  reject(id: string): Promise<boolean> {
    return answer(this.#scope, id, false);
  }

  toJSON(): SavedConversation {
    return this.#scope.ledger.save();
  }
}

function inScope(tool: Tool | undefined): Run | undefined {
  const own = (tool as { [UNGUARDED]?: Tool } | undefined)?.[UNGUARDED] ?? tool;
  return own && ((args, scope) => own(args, new CallContext(scope, args)));
}

/** Its parts are made on demand, since most tools use none of them. */
class CallContext implements ToolContext {
  readonly #scope: Scope;
  readonly #args: unknown;

  constructor(scope: Scope, args: unknown) {
    this.#scope = scope;
    this.#args = args;
  }

  get conversation(): Conversation {
    return new Conversation(this.#scope);
  }

  get fetch(): typeof fetch {
    return this.conversation.fetch;
  }

  get label(): Label {
    return this.#scope.ledger.label;
  }

  get idempotencyKey(): string {
    const { ledger, tool } = this.#scope;
    return digest([ledger.id, ledger.asker.user, ledger.asker.tenant, tool, this.#args]);
  }
}
