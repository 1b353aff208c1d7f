import { parseJson } from "../../base/json.ts";
import { type Conversation, scopeOf } from "../conversation.ts";
import { type Denial, GuardError, isDenial } from "../decisions/ruling.ts";
import { callMcpTool } from "./mcp.ts";
import { OPENAI_FAILURES } from "./openai-failures.ts";
import { type ApprovalOptions, SdkApprovals } from "./sdk-approvals.ts";
import {
  type AdapterOptions,
  callForSdk,
  copyWith,
  isNamedRemote,
  type SdkCall,
  textOf,
  viewWith,
} from "./sdk-call.ts";
import { noteUnguardedTool } from "./unguarded.ts";

type Method = (...given: unknown[]) => Promise<unknown>;

/** As much of the SDK's objects as the guard reads. */
interface AgentParts {
  tools: AgentTool[];
  handoffs: (AgentParts | Handoff)[];
  mcpServers: McpServer[];
  mcpConfig?: { includeServerInToolNames?: boolean };
  prompt?: unknown;
  clone(changes: object): AgentParts;
  asTool(options: unknown): AgentTool;
}

interface Handoff {
  agent: AgentParts;
  onInvokeHandoff(...given: unknown[]): AgentParts | Promise<AgentParts>;
}

interface McpServer {
  name: string;
  callTool: Method;
  callToolResult?: Method;
}

interface AgentTool {
  type: string;
  name: string;
  outputSchema?: unknown;
  errorFunction?: Method | null;
  customDataExtractor?: unknown;
  needsApproval?(context: unknown, input: unknown, callId?: string): Promise<boolean>;
  invoke?(context: unknown, json: string, details?: { toolCall?: { callId?: string } }): Promise<unknown>;
  shell?: { run: Method };
  editor?: Record<"createFile" | "updateFile" | "deleteFile", Method>;
}

interface Guarding {
  conversation: Conversation;
  options: AdapterOptions;
  approvals: SdkApprovals;
}

/** How older releases of the SDK hand the model a tool's error, before the guard can see it thrown. */
const CAUGHT_ERROR =
  /^An error occurred while running the tool\. Please try again\. Error: (?!(?:Guard|Tool)Error: )(.*)$/s;

/** The tools that only run a guarded agent, with the ledger that guards it. */
const subAgents = new WeakMap<AgentTool, object>();

/**
 * A copy of an agent of the OpenAI Agents SDK, with its tools and MCP servers guarded, and those of every agent that it can
 * hand off to. A function tool gets its ToolContext from `toolContext(details)`.
 */
export function guardAgent<Agent extends { tools: readonly object[]; handoffs: readonly object[]; clone: unknown }>(
  conversation: Conversation,
  agent: Agent,
  options: AdapterOptions & ApprovalOptions = {},
): Agent {
  const guarding = { conversation, options, approvals: new SdkApprovals(conversation, options) };
  // Agents hand off in circles.
  const copies = new Map<AgentParts, AgentParts>();
  function copyOf(original: AgentParts): AgentParts {
    const known = copies.get(original);
    if (known) return known;
    const { tools, mcpServers, mcpConfig, handoffs, prompt } = original;
    // A stored prompt may bring the provider's tools, and a sandbox agent's capabilities bring their own.
    if (prompt && tools.length === 0) noteUnguardedTool(conversation, "prompt");
    if ("capabilities" in original) noteUnguardedTool(conversation, "capabilities");
    const copy = original.clone({
      tools: tools.length > 0 ? tools.map((tool) => guardTool(guarding, tool, tools.map(nameOf))) : undefined,
      mcpServers: mcpServers.map((server) => guardServer(conversation, server, mcpConfig?.includeServerInToolNames)),
    });
    copies.set(original, copy).set(copy, copy);
    copy.asTool = (given) => {
      const tool = Object.getPrototypeOf(copy).asTool.call(copy, given);
      subAgents.set(tool, scopeOf(conversation).ledger);
      return tool;
    };
    copy.handoffs = handoffs.map((next) => {
      if (!("onInvokeHandoff" in next)) return copyOf(next);
      const onInvokeHandoff = async (...given: unknown[]) => copyOf(await next.onInvokeHandoff(...given));
      return copyWith(next, { agent: copyOf(next.agent), onInvokeHandoff });
    });
    return copy;
  }
  return copyOf(agent as unknown as AgentParts) as unknown as Agent;
}

function guardTool(guarding: Guarding, tool: AgentTool, offered: string[]): AgentTool {
  const { conversation, options, approvals } = guarding;
  const { invoke, shell, editor } = tool;
  const name = nameOf(tool);
  // What goes to another model of the same conversation has not left it.
  if (subAgents.get(tool) === scopeOf(conversation).ledger && !conversation.lists(name)) return tool;
  // `getAllMcpTools` leaves no mark on its tools but this hook, which hands on to the server's own.
  const remote = String(tool.customDataExtractor).includes(".customDataExtractor") || isNamedRemote(options, name);
  // The SDK tells a shell or an editor nothing of the call's id.
  const callOf = (input: unknown, id?: string): SdkCall => ({ name, input, remote, offered, id: invoke && id });
  const needsApproval: AgentTool["needsApproval"] = async (context, input, id) =>
    approvals.shouldAsk(callOf(input, id), Boolean(await tool.needsApproval?.(context, input, id)));

  function guardMethod(owner: object, run: Method, refusal: (text: string) => unknown): Method {
    return async (input, ...others) => {
      const call = callOf(input);
      const runOwn = (args: unknown) => run.call(owner, args, ...others);
      const result = await callForSdk(conversation, call, runOwn, await approvals.takeYes(call));
      return isDenial(result) ? refusal(textOf(result)) : result;
    };
  }

  if (shell) {
    return copyWith(tool, {
      needsApproval,
      shell: viewWith(shell, { run: guardMethod(shell, shell.run, OPENAI_FAILURES.shell) }),
    });
  }
  if (editor) {
    const edits = (["createFile", "updateFile", "deleteFile"] as const).map((edit) => [
      edit,
      guardMethod(editor, editor[edit], OPENAI_FAILURES.apply_patch),
    ]);
    return copyWith(tool, { needsApproval, editor: viewWith(editor, Object.fromEntries(edits)) });
  }
  if (tool.type !== "function" || !invoke) {
    noteUnguardedTool(conversation, name);
    return tool;
  }
  const guardedInvoke: AgentTool["invoke"] = async (context, json, details = {}) => {
    const call = callOf(parseJson(json || "{}") ?? [json], details.toolCall?.callId);
    let wasCaught = false;
    async function run(args: unknown, guard: unknown) {
      const result = await invoke?.call(tool, context, JSON.stringify(args), copyWith(details, { guard }));
      const caught = typeof result === "string" && CAUGHT_ERROR.exec(result);
      if (!caught) return result;
      wasCaught = true;
      throw new Error(caught[1]);
    }
    const result = await callForSdk(conversation, call, run, await approvals.takeYes(call)).catch((error) =>
      wasCaught ? String(error) : Promise.reject(error),
    );
    return isDenial(result) ? refuse(tool, result, context, details) : result;
  };
  return copyWith(tool, { needsApproval, invoke: guardedInvoke });
}

/** The SDK holds a result to the tool's output schema, and leaves it to `errorFunction` to put a failure in that form. */
function refuse(
  { outputSchema, errorFunction }: AgentTool,
  denial: Denial,
  context: unknown,
  details: object,
): unknown {
  if (!outputSchema) return textOf(denial);
  if (!errorFunction) throw new GuardError(denial);
  return errorFunction(context, new GuardError(denial), details);
}

/** `toolNamespace` keeps the namespace under a symbol that the SDK does not export. */
function nameOf(tool: AgentTool): string {
  const key = Object.getOwnPropertySymbols(tool).find(({ description }) => description === "functionToolNamespace");
  const namespace = key && Reflect.get(tool, key);
  return namespace ? `${namespace}.${tool.name}` : tool.name;
}

function guardServer(conversation: Conversation, server: McpServer, isPrefixed = false): McpServer {
  const call = (run: Method | undefined, [name, args, ...others]: unknown[]) =>
    callMcpTool(conversation, isPrefixed ? `${server.name}.${name}` : String(name), args, (checked) =>
      run?.call(server, name, checked, ...others),
    );
  return viewWith(server, {
    callToolResult: (...given: unknown[]) => call(server.callToolResult, given),
    async callTool(...given: unknown[]) {
      const result = await call(server.callTool, given);
      return Array.isArray(result) ? result : Reflect.get(Object(result), "content");
    },
  });
}
