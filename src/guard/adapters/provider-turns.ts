// What a provider put in the model's context, as its requests and replies show. Each list here names what is known to be
// the model's or the app's own, so that whatever a provider adds later counts as untrusted.
import { isObject } from "../../base/json.ts";
import type { Conversation } from "../conversation.ts";
import { noteUnguardedTool, warnOfBypass } from "./unguarded.ts";

type Fields = Record<string, unknown>;

const APP_RUN_TOOL =
  /^(?:function|custom|namespace|local_shell|apply_patch|(?:bash|text_editor|computer|memory|browser_toolset)(?:_.*)?)$/;
const OWN_ITEM =
  /^(?:message|reasoning|compaction|function_call|custom_tool_call|text|(?:redacted_)?thinking|tool_use|fallback)$/;
const OWN_MESSAGE_FIELD =
  /^(?:role|name|index|content|refusal|audio|parsed|tool_calls|reasoning(?:_content|_details)?|thinking_blocks|extra_content)$/;
/** Anthropic's citations of the documents in the app's own request. */
const OWN_CITATION = /^(?:char|page|content_block|search_result)_location$/;

/** The tool behind a field or a citation, where it has another name. */
const TOOL_BEHIND = new Map([
  ["url_citation", "web_search"],
  ["web_search_result_location", "web_search"],
  ["web_search_options", "web_search"],
  ["search_parameters", "web_search"],
  ["search_results", "web_search"],
  ["citations", "web_search"],
  ["file_citation", "file_search"],
  ["container_file_citation", "code_interpreter"],
  ["context", "data_sources"],
]);

function toolBehind(type: string): string {
  if (type.startsWith("mcp_")) return "mcp";
  return TOOL_BEHIND.get(type) ?? type.replace(/_(?:call|call_output|tool_result|preview|\d{8})$/, "");
}

const listed = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isObject) : []);

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).every(isEmpty) : !value;
}

function hostedTypes(definitions: unknown): string[] {
  return listed(definitions)
    .filter(({ type, environment }) => !(type === "shell" && isObject(environment) && environment.type === "local"))
    .map(({ type }) => String(type || "function"))
    .filter((type) => !APP_RUN_TOOL.test(type));
}

/** Warns of each provider-hosted tool in the `tools` of an OpenAI or Anthropic request, and returns their types. */
export function warnOfHostedTools(definitions: readonly object[]): string[] {
  const hosted = hostedTypes(definitions);
  hosted.forEach(warnOfBypass);
  return hosted;
}

/** Labels the conversation for what a request to OpenAI, Azure or Anthropic lets the provider bring in. */
export function noteRequest(conversation: Conversation, request: object): void {
  const fields: Fields = { ...request };
  const options = ["web_search_options", "search_parameters", "data_sources", "mcp_servers"].filter((key) =>
    Array.isArray(fields[key]) ? fields[key].length > 0 : fields[key] != null,
  );
  for (const type of [...hostedTypes(fields.tools), ...options]) noteUnguardedTool(conversation, toolBehind(type));
}

/** The same for what a reply shows was brought in: a chat completion or its message, a response, or Anthropic's message. */
export function noteReply(conversation: Conversation, reply: object): void {
  for (const name of new Set(sourcesOfReply({ ...reply }))) noteUnguardedTool(conversation, name);
}

function sourcesOfReply(reply: Fields): string[] {
  if (Array.isArray(reply.output)) return sourcesOfItems(listed(reply.output));
  if (reply.type === "message" || (Array.isArray(reply.content) && !("tool_calls" in reply))) {
    return sourcesOfItems(listed(reply.content));
  }
  if (!Array.isArray(reply.choices)) return sourcesOfChatMessage(reply);
  return [
    ...["citations", "search_results"].filter((key) => !isEmpty(reply[key])).map(toolBehind),
    ...listed(reply.choices).flatMap(({ message, delta }) => listed([message, delta]).flatMap(sourcesOfChatMessage)),
  ];
}

function sourcesOfChatMessage(message: object): string[] {
  return Object.entries(message).flatMap(([key, value]) => {
    if (key === "annotations") return sourcesOfCitations(value);
    if (key === "content") return sourcesOfItems(listed(value));
    return OWN_MESSAGE_FIELD.test(key) || isEmpty(value) ? [] : [toolBehind(key)];
  });
}

function sourcesOfItems(items: Fields[]): string[] {
  const uses = new Set(items.map(({ id }) => id));
  return items.flatMap(({ type, name, content, citations, tool_use_id: use }) => {
    if (type === "message") return listed(content).flatMap(({ annotations }) => sourcesOfCitations(annotations));
    if (OWN_ITEM.test(String(type))) return sourcesOfCitations(citations);
    if (use !== undefined && uses.has(use)) return [];
    // An MCP server chooses its tools' names, so they must not pick an entry of the policy.
    return [type === "server_tool_use" ? String(name) : toolBehind(String(type))];
  });
}

function sourcesOfCitations(citations: unknown): string[] {
  return listed(citations)
    .map(({ type }) => String(type))
    .filter((type) => !OWN_CITATION.test(type))
    .map(toolBehind);
}
