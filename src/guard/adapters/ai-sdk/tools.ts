import { isObject } from "../../../base/json.ts";
import { type Conversation, scopeOf } from "../../conversation.ts";
import { GuardError, isDenial } from "../../decisions/ruling.ts";
import type { Ledger } from "../../ledger.ts";
import { isReceipt } from "../../tools/receipt.ts";
import { OPENAI_FAILURES } from "../openai-failures.ts";
import { type ApprovalOptions, SdkApprovals } from "../sdk-approvals.ts";
import { type AdapterOptions, callForSdk, copyWith, isNamedRemote, type SdkCall, textOf } from "../sdk-call.ts";
import { noteResult, noteUnguardedTool, warnOfBypass } from "../unguarded.ts";
import { hostedResults, isAnswered, type Message, ownResults } from "./history.ts";

interface CallOptions {
  toolCallId?: string;
  messages?: readonly Message[];
}

/** As much of a tool as the guard reads, in majors 5 to 7. */
interface AiTool {
  type?: string;
  id?: string;
  metadata?: { clientName?: unknown };
  inputSchema?: { jsonSchema?: { required?: unknown } };
  outputSchema?: unknown;
  needsApproval?: boolean | ((input: unknown, options: CallOptions) => boolean | PromiseLike<boolean>);
  onInputAvailable?(options: object): unknown;
  execute?(input: unknown, options: CallOptions): unknown;
  toModelOutput?(given: unknown): unknown;
  experimental_toolCaller?: { bind?(tools: object): AiTool };
}

interface ToolSet {
  conversation: Conversation;
  options: AdapterOptions & ApprovalOptions;
  approvals: SdkApprovals;
  offered: readonly string[];
  /** The tools that the provider or the browser runs. */
  elsewhere: ReadonlySet<string>;
}

/** The client of major 5 leaves no mark on a tool that has a schema. Only this call in its `execute` gives it away. */
const CALLS_MCP_SERVER = /\.callTool\(\{\s*name(?::\s*[\w$]+)?,\s*args\b/;
/** What promises, serialisers and frameworks ask any object for. */
const NO_TOOL_NAME = /^(?:then|toJSON|length|[_$].*)$/;

/** The tools whose results a conversation has checked. It may have several sets. */
const guardedNames = new WeakMap<Ledger, ReadonlySet<string>>();

/** Guards a tool set of the Vercel AI SDK. Each `execute` gets its ToolContext from `toolContext(options)`. */
export function guardAiTools<Tools extends Record<string, object>>(
  conversation: Conversation,
  tools: Tools,
  options: AdapterOptions & ApprovalOptions = {},
): Tools {
  const entries = Object.entries<AiTool>(tools);
  const elsewhere = new Set(entries.filter(([, tool]) => !tool.execute).map(([name]) => name));
  const set = {
    conversation,
    options,
    approvals: new SdkApprovals(conversation, options),
    offered: Object.keys(tools),
    elsewhere,
  };
  const { ledger } = scopeOf(conversation);
  const guarded = set.offered.filter((name) => !elsewhere.has(name));
  guardedNames.set(ledger, new Set([...(guardedNames.get(ledger) ?? []), ...guarded]));
  const copies = Object.fromEntries(entries.map(([name, tool]) => [name, guardTool(set, name, tool)]));
  return notingStrangers(conversation, copies) as Tools;
}

/** The SDK looks up each call of a turn before it runs the next, also one that the provider has run on its MCP server. */
function notingStrangers(conversation: Conversation, tools: object): object {
  function noted(name: string | symbol) {
    if (typeof name === "string" && !(name in tools || NO_TOOL_NAME.test(name))) noteResult(conversation, "provider");
    return name;
  }
  return new Proxy(tools, {
    get: (_, name) => Reflect.get(tools, noted(name)),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(tools, noted(name)),
  });
}

/** Labels the conversation for each result in a history that no guarded tool gave. */
function noteHistory({ conversation, elsewhere }: ToolSet, messages: readonly Message[] | undefined): void {
  const guarded = guardedNames.get(scopeOf(conversation).ledger);
  const unchecked = ownResults(messages)
    .filter((name) => !guarded?.has(name))
    // The model may have made the name up, so it may hold content.
    .map((name) => (elsewhere.has(name) || conversation.lists(name) ? name : "unknown"));
  for (const name of new Set([...hostedResults(messages, elsewhere), ...unchecked])) noteResult(conversation, name);
}

function guardTool(set: ToolSet, name: string, tool: AiTool): AiTool {
  const { conversation, options, approvals, offered } = set;
  const { execute, needsApproval, toModelOutput, experimental_toolCaller: caller } = tool;
  if (!execute) return watchTool(conversation, name, tool);
  // Code mode's sandbox reaches nothing but the other tools of the set, each of which is guarded.
  if (caller && String(tool.inputSchema?.jsonSchema?.required) === "js" && !conversation.lists(name)) return tool;

  // A tool of an MCP server is dynamic unless the app gave it a schema. Either way it has the other marks.
  const isMcp = tool.type === "dynamic" || "_meta" in tool || tool.metadata?.clientName !== undefined;
  const remote = isMcp || CALLS_MCP_SERVER.test(String(execute)) || isNamedRemote(options, name);
  const callOf = (input: unknown, { toolCallId }: CallOptions): SdkCall => ({
    name,
    input,
    remote,
    offered,
    id: toolCallId,
  });
  const mayAsk = Boolean(needsApproval) || options.ask === "sdk";
  const changes: AiTool = {
    async execute(input, given = {}) {
      noteHistory(set, given.messages);
      const call = callOf(input, given);
      const isApproved = mayAsk && (await approvals.takeYes(call));
      const run = (args: unknown, guard: unknown) => execute.call(tool, args, { ...given, guard } as CallOptions);
      const result = await callForSdk(conversation, call, run, isApproved);
      if (!isDenial(result)) return result;
      const [, failure] = Object.entries(OPENAI_FAILURES).find(([kind]) => tool.id === `openai.${kind}`) ?? [];
      if (failure) return failure(textOf(result));
      // The SDK and the provider hold a result to the tool's schema, and an error to none.
      if (tool.outputSchema) throw new GuardError(result);
      // The SDK takes plain JSON only.
      return JSON.parse(JSON.stringify(result));
    },
  };
  if (mayAsk) {
    changes.needsApproval = async (input, given) => {
      noteHistory(set, given.messages);
      const asks = typeof needsApproval === "function" ? await needsApproval.call(tool, input, given) : needsApproval;
      // The SDK checks once more when the answer comes back. That must not note the question again.
      if (isAnswered(given.messages, given.toolCallId)) return Boolean(asks) || options.ask === "sdk";
      return approvals.shouldAsk(callOf(input, given), Boolean(asks));
    };
  }
  if (toModelOutput) changes.toModelOutput = (given) => modelOutput(conversation, name, tool, given);
  const { bind } = caller ?? {};
  if (bind) changes.experimental_toolCaller = { ...caller, bind: (tools) => guardTool(set, name, bind(tools)) };
  return copyWith(tool, changes);
}

/** For a tool that the provider or the browser runs. */
function watchTool(conversation: Conversation, name: string, tool: AiTool): AiTool {
  // The SDK does not say when a hosted tool's result arrives, so it counts as read from the start.
  if (tool.type?.startsWith("provider") || !conversation.lists(name)) {
    noteUnguardedTool(conversation, name);
    return tool;
  }
  warnOfBypass(name);
  return copyWith(tool, {
    onInputAvailable(options: object) {
      noteResult(conversation, name);
      return tool.onInputAvailable?.(options);
    },
  });
}

/** `toModelOutput` can tell the model more than the result that the guard saw, so what it gives is a result too. */
function modelOutput(conversation: Conversation, name: string, tool: AiTool, given: unknown): unknown {
  // Major 5 passes the output itself, and does not await the answer.
  const isWrapped = isObject(given) && "toolCallId" in given && "output" in given;
  const { input, output } = isWrapped ? given : { input: {}, output: given };
  if (isDenial(output)) return { type: "error-text", value: output.error };
  const note = (told: unknown) => {
    const value = isObject(told) ? told.value : told;
    const isWrite = scopeOf(conversation).engine.profileOf(name).effect === "write";
    const addsNothing = value === output || (isWrite && isReceipt(value, name, isObject(input) ? input : {}));
    if (!addsNothing) noteResult(conversation, name);
    return told;
  };
  const told = tool.toModelOutput?.(given);
  return isObject(told) && "then" in told ? Promise.resolve(told).then(note) : note(told);
}
