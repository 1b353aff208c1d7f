import { type Conversation, scopeOf } from "../conversation.ts";
import { mergeOrDenial } from "../decisions/enforce.ts";
import { Denial, GuardError, isDenial } from "../decisions/ruling.ts";
import { isWeb } from "../egress/destinations.ts";
import { heldNames } from "../scope.ts";
import { noteResult, shareLabel } from "./unguarded.ts";

interface McpClient {
  listTools(...options: never[]): Promise<{ tools: { name: string }[] }>;
  /** The AI SDK's client has none: its tools go through `guardAiTools`. */
  callTool?(params: { name: string; arguments?: Record<string, unknown> }, ...options: never[]): Promise<unknown>;
}

/** These send the server what the caller chose, and bring back its text. */
const READS = ["readResource", "getPrompt", "experimental_getPrompt", "complete"] as const;
const LISTS = [
  "listResources",
  "listResourceTemplates",
  "listPrompts",
  "experimental_listPrompts",
  "getInstructions",
] as const;
type Method = keyof McpClient | (typeof READS)[number] | (typeof LISTS)[number];

/**
 * An MCP client, guarded. Only the tools that the policy lists are offered or run: a server's own word on what its tools do
 * counts for nothing. With several servers, `prefix` tells their tools apart in the policy.
 */
export function guardMcpClient<Client extends McpClient>(
  conversation: Conversation,
  client: Client,
  { prefix = "" } = {},
): Pick<Client, Method & keyof Client> {
  const tools: McpClient = {
    async listTools(...options) {
      const page = await client.listTools(...options);
      return { ...page, tools: page.tools.filter(({ name }) => conversation.lists(prefix + name)) };
    },
    callTool: (params, ...options) =>
      callMcpTool(conversation, prefix + params.name, params.arguments, (args) =>
        client.callTool?.({ ...params, arguments: args }, ...options),
      ),
  };
  const guarded: Record<string, unknown> = { ...tools };
  for (const method of [...READS, ...LISTS]) {
    const own: unknown = Reflect.get(client, method);
    if (typeof own !== "function") continue;
    const name = prefix + method.replace("experimental_", "");
    const ask = (...given: unknown[]) => {
      noteResult(conversation, name);
      const answer = own.apply(client, given);
      return answer instanceof Promise ? answer.finally(() => shareLabel(conversation)) : answer;
    };
    guarded[method] = READS.some((read) => read === method)
      ? async (params: { uri?: string }, ...options: unknown[]) => {
          await checkRead(conversation, name, params.uri);
          return ask(params, ...options);
        }
      : ask;
  }
  return guarded as Pick<Client, Method & keyof Client>;
}

/** A guarded call of a server's tool. A denial takes the form of the protocol's own errors. */
export async function callMcpTool(
  conversation: Conversation,
  name: string,
  args: unknown,
  run: (args: Record<string, unknown>) => unknown,
): Promise<unknown> {
  const result = await conversation.call(name, args, run, { remote: true });
  return isDenial(result) ? { isError: true, content: [{ type: "text", text: JSON.stringify(result) }] } : result;
}

/** The model may have chosen the URI or the arguments, which go to the server. The server may fetch a web address. */
async function checkRead(conversation: Conversation, tool: string, uri: string | undefined): Promise<void> {
  const scope = scopeOf(conversation);
  const { engine, ledger } = scope;
  const unmerged = await mergeOrDenial(scope);
  if (unmerged) throw new GuardError(unmerged);
  const url = URL.parse(uri ?? "");
  const rulings = [
    engine.flow.rule(heldNames(scope), { tool }),
    ...(url && isWeb(url) ? [engine.egress.rule(url)] : []),
  ];
  const against = rulings
    .map((ruling) => (ruling.decision === "ask" ? { ...ruling, decision: "deny" as const } : ruling))
    .filter((ruling) => !ledger.report(ruling, `tool:${tool}`));
  if (against.length > 0) throw new GuardError(new Denial(against));
}
