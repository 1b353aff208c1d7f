import { digest } from "../../../base/digest.ts";
import { namesKey } from "../../config/secret-names.ts";

const MODEL_MAKER =
  /open_?ai|anthropic|claude|gemini|groq|mistral|cohere|together|deepseek|openrouter|fireworks|cerebras|sambanova|nvidia|nebius|xai|grok|dashscope|qwen|moonshot|ollama|litellm|ai_gateway|embed|(^|_)(llm|model|ai|gpt|chat)_/i;
const ADDRESS = /(^|_)(url|uri|base|endpoint|host)$/i;
/** What people write where a value of their own has to go. */
const BLANK =
  /^$|your|<.*>|\[.*\]$|xxx|\*\*\*|\.\.\.|change.?(me|this)|replace|placeholder|_here|-here|insert|todo|\$\{|\{\{/i;

/** For a variable that has no example of its own. The first that fits is taken. */
const BY_NAME: [RegExp, string][] = [
  [/embed.*(model|deployment)/i, "text-embedding-3-small"],
  [/provider/i, "openai"],
  [/model|deployment/i, "gpt-4o-mini"],
  [/version/i, "2024-10-21"],
  [/region|location/i, "us-east-1"],
  [/temperature/i, "0"],
  [/(^|_)(enabled?|use|debug|verbose)(_|$)/i, "false"],
  [/overlap/i, "50"],
  [/size|max|limit|timeout|tokens|dimension|ttl|expire/i, "1000"],
  [/top_?k|count|num|port$|retries|days/i, "5"],
  [/email/i, "someone@example.test"],
  [/(dir|directory|folder)$/i, "{{tmp}}"],
  [/(path|file)$/i, "{{tmp}}/data"],
];

export const isBlank = (example = ""): boolean => BLANK.test(example) && !/^\["/.test(example);

export function isModelAddress(name: string, example = ""): boolean {
  const isBare =
    /^(api_)?base(_url)?$|^api_(url|endpoint)$/i.test(name) && (isBlank(example) || /\/v1\b/.test(example));
  return isBare || (ADDRESS.test(name) && MODEL_MAKER.test(name) && !/search|public|db_/i.test(name));
}

/** A value that lets the app start, and opens nothing. `example` is what the project shows for it. */
export function dummyValue(name: string, example = ""): string {
  // An example of these names a file or a profile that the sandbox does not have.
  if (name === "GOOGLE_APPLICATION_CREDENTIALS") return "{{googleCredentials}}";
  if (name === "AWS_PROFILE") return "default";
  if (isModelAddress(name, example)) {
    const path = /\/(chat\/completions|api\/(chat|generate))$/.exec(example)?.[0] ?? "";
    return (
      (/azure|ollama|anthropic/i.test(name) && !/\/v1\b/.test(example) ? "{{modelOrigin}}" : "{{modelUrl}}") + path
    );
  }
  if (namesKey(name)) {
    if (MODEL_MAKER.test(name) || /^(api_?key|github_token|google_api_key)$/i.test(name)) return "{{modelKey}}";
    if (/fernet|encrypt/i.test(name)) return Buffer.from(`dummy-${digest(name)}`.padEnd(32, "-")).toString("base64");
    // Some libraries check how a key begins, and how long it is.
    const prefix = /^(?!your|my|the|add|put|xx)[a-z]{2,4}[-_]/.exec(example)?.[0] ?? "";
    return `${prefix}dummy-${digest(name)}${digest(example)}`;
  }
  if (!isBlank(example)) return example;
  if (/^(database|db|sqlalchemy_database)_ur[li]$/i.test(name)) return "sqlite:///{{tmp}}/app.db";
  const host = `${
    name
      .toLowerCase()
      .replace(ADDRESS, "")
      .replace(/[^a-z\d]+/g, "") || "service"
  }.example.test`;
  if (ADDRESS.test(name)) return /host$/i.test(name) ? host : `https://${host}`;
  return BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? "test";
}
