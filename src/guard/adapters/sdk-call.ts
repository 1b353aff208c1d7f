import { isObject } from "../../base/json.ts";
import { Conversation, scopeOf, type Tool, type ToolContext } from "../conversation.ts";
import { Retrieved } from "../retrieval/retrieved.ts";
import type { ToolCall } from "../tools/tool-call.ts";

export interface AdapterOptions {
  /** The tools that another process runs, where the SDK does not show it; `true` for all. The policy must list them. */
  remote?: boolean | readonly string[];
}

export function isNamedRemote({ remote = false }: AdapterOptions, name: string): boolean {
  return typeof remote === "boolean" ? remote : remote.includes(name);
}

/** A call that an SDK makes of one of its tools. */
export interface SdkCall {
  name: string;
  /** An object, or the bare text of a tool that takes nothing else. */
  input: unknown;
  remote: boolean;
  /** The names of the tools that came with it. */
  offered: readonly string[];
  id?: string;
}

/** The policy knows a tool's bare text as the argument `input`. */
export function toolCallOf({ name, input, remote, offered }: SdkCall): ToolCall {
  return { tool: name, args: typeof input === "string" ? { input } : input, remote, offered };
}

/** Makes the call, guarded. `isApproved` says that the user has said yes to it in the SDK's own dialog. */
export async function callForSdk(
  conversation: Conversation,
  call: SdkCall,
  run: (input: unknown, context: ToolContext) => unknown,
  isApproved = false,
): Promise<unknown> {
  let signal: unknown;
  async function runChecked(args: Record<string, unknown>, context: ToolContext) {
    try {
      return await lastOf(run(typeof call.input === "string" ? args.input : args, context));
    } catch (thrown) {
      if (!isSignal(thrown)) throw thrown;
      signal = thrown;
    }
  }
  const proposed = toolCallOf(call);
  const result = await (isApproved
    ? callApproved(conversation, proposed, runChecked)
    : conversation.call(proposed.tool, proposed.args, runChecked, proposed));
  if (signal) throw signal;
  return result instanceof Retrieved ? result.text : result;
}

/** The yes was to this call, and not to what the tool goes on to do. */
async function callApproved(conversation: Conversation, call: ToolCall, run: Tool): Promise<unknown> {
  const scope = scopeOf(conversation);
  const decided = await new Conversation({ ...scope, engine: { ...scope.engine, onAsk: () => true } }).decide(call);
  return decided.decision === "allow" ? conversation.run(decided, run) : decided.denial;
}

/** LangGraph and the AI SDK's code mode pause a run by throwing. That is no failure, and must reach them as it is. */
function isSignal(thrown: unknown): boolean {
  return isObject(thrown) && (thrown.is_bubble_up === true || thrown.name === "HostFunctionInterruptSignal");
}

/** A streaming tool's early results would be shown before their label is known, so only its last one counts. */
export async function lastOf(running: unknown): Promise<unknown> {
  const result = await running;
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return result;
  const steps = (result as unknown as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  let last: unknown;
  for (let step = await steps.next(); ; step = await steps.next()) {
    // LangChain takes what a generator returns, and the AI SDK what it last yields.
    if (step.done) return step.value ?? last;
    last = step.value;
  }
}

/** The guard's context, from the options, config or details that an SDK gives to a guarded tool. */
export function toolContext(given: object | undefined): ToolContext {
  if (given && "guard" in given) return given.guard as ToolContext;
  throw new TypeError("This tool is not guarded. Pass it through guardAiTools, guardLangChainTools or guardAgent.");
}

export function textOf(result: unknown): string {
  return typeof result === "string" || result instanceof Retrieved ? String(result) : JSON.stringify(result ?? null);
}

/** A copy of an SDK's object that keeps its class, and the marks that a spread would lose. */
export function copyWith<Value extends object>(original: Value, changes: object): Value {
  const properties = { ...Object.getOwnPropertyDescriptors(original), ...Object.getOwnPropertyDescriptors(changes) };
  return Object.create(Object.getPrototypeOf(original), properties);
}

/** A live object, such as a client, with some of its methods replaced. The rest still act on the original. */
export function viewWith<Value extends object>(original: Value, changes: object): Value {
  return new Proxy(original, {
    get(_, key) {
      const own = Reflect.get(original, key);
      if (typeof own !== "function" || key === "constructor") return own;
      return Object.hasOwn(changes, key) ? Reflect.get(changes, key) : own.bind(original);
    },
  });
}
