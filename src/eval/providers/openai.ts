import { entryAt } from "../../assertions/project/files.ts";
import type { Project } from "../../assertions/project/project.ts";
import { loadDefinitions } from "../../assertions/user-code/user-code.ts";
import { InputError } from "../../base/input-error.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { parseYaml } from "../../base/read-yaml.ts";
import { chatCompletions } from "../../wire/apis/chat-completions.ts";
import { completions } from "../../wire/apis/completions.ts";
import { bearer, OPENAI_URL } from "../../wire/apis/openai-common.ts";
import type { ProviderSpec } from "../suite/provider-spec.ts";
import type { CallContext, ProviderCore, ProviderResponse } from "./provider.ts";
import { send } from "./send.ts";

type Config = Record<string, unknown>;

interface Completion {
  error?: { message?: string };
  usage?: { total_tokens?: number; prompt_tokens?: number; completion_tokens?: number };
  choices?: {
    text?: string;
    finish_reason?: string;
    message?: {
      content?: string;
      refusal?: string;
      reasoning?: string;
      tool_calls?: unknown[];
      function_call?: object;
    };
  }[];
}

const OTHER_APIS =
  /^(?:assistant|agents?|responses|embeddings?|image|video|moderation|realtime|transcription|tts|speech|chatkit|codex[\w-]*)$/;
const COPIED = `seed top_p presence_penalty frequency_penalty stop tool_choice function_call parallel_tool_calls
  max_completion_tokens reasoning_effort verbosity user metadata store service_tier`.split(/\s+/);
const FROM_FILES = ["tools", "functions", "response_format"];
const UNSUPPORTED = ["functionToolCallbacks", "mcp"];
/** These refuse max_tokens and a temperature. */
const REASONING_MODEL = /(?:^|\/)(?:o\d|gpt-[5-9])/;

/** Chat Completions and Completions, at OpenAI or at any server that speaks them. */
export function loadOpenAi({ path, config }: ProviderSpec, project: Project): ProviderCore {
  const { env } = project;
  const [, kind = "", ...rest] = path.split(":");
  if (OTHER_APIS.test(kind)) throw new InputError(`openai:${kind} is not supported. Use openai:chat:MODEL.`);
  const refused = UNSUPPORTED.filter((key) => config[key]);
  if (refused.length > 0)
    throw new InputError(
      `config.${refused.join(" and config.")}: not supported. Run the tools in a JavaScript or Python provider.`,
    );
  const isChat = kind !== "completion";
  const api = isChat ? chatCompletions : completions;
  const model = (kind === "chat" || !isChat ? rest : [kind, ...rest]).join(":") || config.model;
  if (typeof model !== "string") throw new InputError(`${path} names no model. Write openai:chat:MODEL.`);

  const host = config.apiHost ?? (config.apiBaseUrl ? undefined : env.OPENAI_API_HOST);
  const named = host ? `https://${host}/v1` : (config.apiBaseUrl ?? env.OPENAI_API_BASE_URL ?? env.OPENAI_BASE_URL);
  const url = String(named ?? OPENAI_URL).replace(/\/$/, "") + api.path(model);
  const keyName = String(config.apiKeyEnvar ?? api.provider.keyVariables[0]);
  const key = config.apiKey ?? env[keyName];
  if (!key && config.apiKeyRequired !== false) {
    throw new InputError(
      `${path} needs a key. Set ${keyName}, or config.apiKeyRequired: false for a server that takes none.`,
    );
  }
  const organization = config.organization ?? env.OPENAI_ORGANIZATION;
  const headers = {
    "content-type": "application/json",
    ...bearer(key as string | undefined),
    ...(organization ? { "openai-organization": String(organization) } : {}),
    ...Object.fromEntries(Object.entries(config.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
  };

  return {
    live: true,
    async callApi(prompt, context) {
      const settings = { ...config, ...context.prompt.config };
      const messages = isChat && messagesIn(prompt);
      const input = Array.isArray(messages) ? { messages } : api.question(prompt, model);
      const body: Config = { model, ...input, ...(await parameters(model, settings, context, project)) };
      const response = await send(
        { url, method: "POST", headers, body: JSON.stringify(body) },
        project,
        config.maxRetries as number,
      );
      const completion = (parseJson(response.data) ?? {}) as Completion;
      if (response.status >= 300 || !completion.choices?.[0]) {
        return {
          error: `The model's server answered HTTP ${response.status}: ${completion.error?.message ?? response.data.slice(0, 500)}`,
        };
      }
      const isJson = entryAt(body.response_format, ["type"]) === "json_schema";
      return { ...readCompletion(completion, settings, isJson), latencyMs: response.latencyMs };
    },
  };
}

function messagesIn(prompt: string): unknown {
  return prompt.trim().startsWith("- role:") ? parseYaml(prompt, "the prompt").value : parseJson(prompt);
}

async function parameters(model: string, settings: Config, { vars }: CallContext, project: Project): Promise<Config> {
  const body: Config = Object.fromEntries(COPIED.map((key) => [key, settings[key]]));
  if (!REASONING_MODEL.test(model)) {
    const byDefault = (variable: string, value: number) =>
      settings.omitDefaults ? undefined : Number(project.env[variable] ?? value);
    body.max_tokens = settings.max_tokens ?? byDefault("OPENAI_MAX_TOKENS", 1024);
    body.temperature = settings.temperature ?? byDefault("OPENAI_TEMPERATURE", 0);
  }
  for (const key of FROM_FILES.filter((name) => settings[name]))
    body[key] = await loadDefinitions(settings[key], vars, project);
  return { ...body, ...(isObject(settings.passthrough) && settings.passthrough) };
}

function readCompletion({ choices = [], usage = {} }: Completion, settings: Config, isJson: boolean): ProviderResponse {
  const { text, message = {}, finish_reason: reason } = choices[0] ?? {};
  const { total_tokens: total, prompt_tokens: prompt = 0, completion_tokens: completion = 0 } = usage;
  const calls = message.function_call ?? (message.tool_calls?.length ? message.tool_calls : undefined);
  let output: unknown = text ?? message.refusal ?? (calls && message.content ? message : (calls ?? message.content));
  if (isJson && typeof output === "string") output = parseJson(output) ?? output;
  if (message.reasoning && typeof output === "string" && settings.showThinking !== false) {
    output = `Thinking: ${message.reasoning}\n\n${output}`;
  }
  const cost =
    prompt * Number(settings.inputCost ?? settings.cost) + completion * Number(settings.outputCost ?? settings.cost);
  return {
    output,
    isRefusal: Boolean(message.refusal) || reason === "content_filter",
    finishReason: reason === "function_call" ? "tool_calls" : reason,
    tokenUsage: { total, prompt, completion },
    cost: Number.isNaN(cost) ? undefined : cost,
  };
}
