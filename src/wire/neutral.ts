import type { Json, JsonObject } from "../base/json.ts";

/** A request to a model, the same for every API. */
export interface ModelRequest {
  api: string;
  model: string;
  stream: boolean;
  /** System instructions come first, as messages with the role "system". */
  messages: Message[];
  tools: ToolOffer[];
  /** Tools that the provider would run, such as web_search, less those that the request switches off. */
  hostedTools: HostedTool[];
  toolChoice: "auto" | "none" | "required" | { name: string };
  /** Whether one reply may hold several calls. */
  parallelCalls: boolean;
  /** The start of the answer, where the app has written that itself. */
  prefill?: string;
  /** Set where the answer must be JSON. A bare one is a string with no quotes round it. */
  format?: { name?: string; schema?: JsonObject; isBare?: boolean };
  /** Why the provider would answer with 400, although it can be read. The message quotes nothing. `call` is the id of the call at fault. */
  refusal?: { message: string; call?: string };
}

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  /** All its text parts, joined. */
  text: string;
  calls?: ToolCall[];
  /** For the role "tool": the call that it answers. Some APIs give only the tool's name. */
  answers?: { id?: string; name?: string };
}

/** All the text that a request puts before the model. */
export const contextOf = ({ messages }: ModelRequest): string => messages.map(({ text }) => text).join("\n");

export interface ToolOffer {
  name: string;
  description: string;
  schema: JsonObject;
}

export interface HostedTool {
  name: string;
  /** What it can reach beyond the provider: domains or URLs, as the request writes them. */
  hosts: string[] | "any";
  /** Its arguments go to those hosts and nowhere else. A search's also go to a search engine. */
  onlyThere?: boolean;
  /** It stands for settings that the provider stores, which may hold any tool or none. */
  unseen?: true;
}

export interface ToolCall {
  id: string;
  name: string;
  /** A string is sent as it is, so that a fault can send malformed arguments. */
  args: Json;
}

export interface ModelReply {
  text: string;
  calls: ToolCall[];
  /** What the model shows of its thinking. An API that sends that only when asked leaves it out otherwise. */
  reasoning?: string;
  /** The pieces in which a part of the text is to be streamed. */
  pieces?: string[];
  /** The served model, where it is not the one asked for. */
  model?: string;
  usage?: { input: number; output: number };
}
