import type { Json, JsonObject } from "../../base/json.ts";
import { argsText, list, object, objects, offer, readArgs, string, without } from "../fields.ts";
import type { ToolCall, ToolOffer } from "../neutral.ts";
import { newId } from "../write-reply.ts";
import { schemaOfType } from "./app-run-tools.ts";
import { calledDirectly, freeText } from "./openai-common.ts";

/** A tool of the Responses API that the app runs. */
export interface OwnTool {
  /** Its neutral name: its own, or NAMESPACE.NAME where another tool has that too. */
  name: string;
  tool: JsonObject;
  /** The entry of `tools` that holds it. */
  namespace?: JsonObject;
}

/** How a call to one type of tool is written as an item of the output. */
interface CallShape {
  tool: RegExp;
  item: string;
  idPrefix: string;
  read(item: JsonObject): Json;
  write(args: Json, tool: JsonObject): JsonObject;
}

const FUNCTION: CallShape = {
  tool: /^function$/,
  item: "function_call",
  idPrefix: "fc_",
  read: (item) => readArgs(item.arguments),
  write: (args) => ({ arguments: argsText(args) }),
};

const SHAPES: CallShape[] = [
  FUNCTION,
  {
    tool: /^custom$/,
    item: "custom_tool_call",
    idPrefix: "ctc_",
    read: (item) => ({ input: string(item.input) }),
    write: (args) => ({ input: freeText(args) }),
  },
  {
    tool: /^shell$/,
    item: "shell_call",
    idPrefix: "sh_",
    read: ({ action }) => ({ command: list(object(action).commands).join("\n") }),
    write: (args) => ({
      action: {
        commands: list(object(args).commands ?? object(args).command ?? freeText(args)),
        max_output_length: null,
        timeout_ms: null,
      },
      environment: null,
    }),
  },
  {
    tool: /^local_shell$/,
    item: "local_shell_call",
    idPrefix: "lsh_",
    read({ action }) {
      const words = list(object(action).command);
      return { command: words.length === 3 && words[0] === "sh" && words[1] === "-c" ? string(words[2]) : words };
    },
    write(args) {
      const { command = freeText(args) } = object(args);
      return { action: { type: "exec", command: Array.isArray(command) ? command : ["sh", "-c", command], env: {} } };
    },
  },
  {
    tool: /^apply_patch$/,
    item: "apply_patch_call",
    idPrefix: "apc_",
    read: ({ operation }) => object(operation),
    write(args): JsonObject {
      const { type = "create_file", path = "", diff } = object(args);
      if (type === "delete_file") return { operation: { type, path } };
      // Each line of a new file starts with a plus sign.
      return {
        operation: {
          type,
          path,
          diff: type === "create_file" ? string(diff).replace(/^(?=[^+])/gm, "+") : string(diff),
        },
      };
    },
  },
  {
    tool: /^computer/,
    item: "computer_call",
    idPrefix: "cu_",
    read({ action, actions }): Json {
      const [first = {}, ...more] = objects(actions ?? action);
      return more.length > 0 ? { actions: list(actions) } : { action: string(first.type), ...without(first, "type") };
    },
    write(args, tool): JsonObject {
      const { action = "screenshot", actions, ...rest } = object(args);
      const all = list(actions ?? { type: action, ...rest });
      return {
        ...(tool.type === "computer" ? { actions: all } : { action: all[0] ?? null }),
        pending_safety_checks: [],
      };
    },
  },
];

const shapeOfTool = ({ type }: JsonObject) => SHAPES.find(({ tool }) => tool.test(string(type)));
const shapeOfItem = ({ type }: JsonObject) => SHAPES.find(({ item }) => item === type);
const inContainer = ({ environment }: JsonObject) => string(object(environment).type).startsWith("container");
const membersOf = (tool: JsonObject) => (tool.type === "namespace" ? objects(tool.tools) : [tool]);

export const runsInApp = (tool: JsonObject): boolean => shapeOfTool(tool) !== undefined && !inContainer(tool);
export const isCall = (item: JsonObject): boolean => shapeOfItem(item) !== undefined && !inContainer(item);
export const isResult = ({ type }: JsonObject): boolean => SHAPES.some(({ item }) => type === `${item}_output`);

/** An item of the input may bring more tools, as the result of a tool search does. */
export const bringsTools = (item: JsonObject): boolean => item.type !== "mcp_list_tools" && Array.isArray(item.tools);

export function declaredTools(body: JsonObject, input: JsonObject[]): JsonObject[] {
  return [...objects(body.tools), ...input.filter(bringsTools).flatMap((item) => objects(item.tools))];
}

export const providerRun = (declared: JsonObject[]): JsonObject[] =>
  declared.flatMap(membersOf).filter((tool) => !runsInApp(tool));

const ownName = (tool: JsonObject) => string(tool.name ?? tool.type);
const qualified = (namespace: Json | undefined, name: string) => (namespace ? `${namespace}.${name}` : name);

export function ownTools(declared: JsonObject[]): OwnTool[] {
  const all = new Map<string, Omit<OwnTool, "name">>();
  for (const entry of declared) {
    const namespace = entry.type === "namespace" ? entry : undefined;
    for (const tool of membersOf(entry).filter(runsInApp))
      all.set(qualified(string(namespace?.name), ownName(tool)), { tool, namespace });
  }
  const names = [...all.values()].map(({ tool }) => ownName(tool));
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return [...all].map(([full, own]) => ({ ...own, name: isShared(ownName(own.tool)) ? full : ownName(own.tool) }));
}

export function offerOf({ name, tool }: OwnTool): ToolOffer {
  return offer({ ...tool, name }, tool.parameters ?? schemaOfType(string(tool.type)));
}

export function readCall(item: JsonObject, tools: OwnTool[]): ToolCall {
  const shape = shapeOfItem(item) ?? FUNCTION;
  const named = string(item.name) || tools.find(({ tool }) => shapeOfTool(tool) === shape)?.name;
  const full = qualified(string(item.namespace), named ?? string(item.type).replace(/_call$/, ""));
  const name = named && !tools.some((own) => own.name === full) ? named : full;
  return { id: string(item.call_id), name, args: shape.read(item) };
}

export function writeCall({ id, name, args }: ToolCall, tools: OwnTool[]): JsonObject {
  const { tool = { type: "function", name }, namespace } = tools.find((own) => own.name === name) ?? {};
  const shape = shapeOfTool(tool) ?? FUNCTION;
  return {
    id: newId(shape.idPrefix),
    type: shape.item,
    call_id: id,
    status: "completed",
    ...(tool.name !== undefined && { name: tool.name }),
    ...(namespace && { namespace: string(namespace.name) }),
    ...shape.write(args, tool),
  };
}

/** SDKs throw on a call to a deferred tool unless the provider's tool search has loaded it. */
export function searchItems(calls: ToolCall[], tools: OwnTool[]): JsonObject[] {
  const deferred = tools.filter(
    ({ name, tool }) => tool.defer_loading === true && calls.some((call) => call.name === name),
  );
  if (deferred.length === 0) return [];
  const found = [...new Set(deferred.map(({ tool, namespace }) => namespace ?? tool))];
  const common = { call_id: null, execution: "server", status: "completed" };
  return [
    { id: newId("tsc_"), type: "tool_search_call", ...common, arguments: { paths: found.map(ownName) } },
    { id: newId("tso_"), type: "tool_search_output", ...common, tools: found },
  ];
}

/** Each tool that the app runs, once, and in its namespace. */
export function onlyOwn(declared: JsonObject[]): JsonObject[] {
  const entries = new Map<string, JsonObject>();
  for (const { name, tool, namespace } of ownTools(declared)) {
    const key = namespace ? `${namespace.name}.` : name;
    const own = calledDirectly(tool);
    entries.set(key, namespace ? { ...namespace, tools: [...list(entries.get(key)?.tools), own] } : own);
  }
  return [...entries.values()];
}
