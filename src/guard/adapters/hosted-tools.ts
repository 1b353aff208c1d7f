import type { Conversation } from "../conversation.ts";
import { UNTRUSTED } from "../flow/label.ts";
import { warnOnce } from "../warn-once.ts";

/** The kinds of tool that the app runs itself. */
const APP_RUN = /^(?:function|custom|local_shell|apply_patch|(?:bash|text_editor|computer|memory)(?:_.*)?)$/;

export function warnOfBypass(name: string): void {
  warnOnce(`The tool ${name} does not run in this process, so the guard cannot stop what the model sends to it.`);
}

/** Warns of each provider-hosted tool in the `tools` of an OpenAI or Anthropic request, and returns their types. */
export function warnOfHostedTools(definitions: readonly object[]): string[] {
  const types = definitions.map((definition) => ("type" in definition && definition.type) || "function").map(String);
  const hosted = types.filter((type) => !APP_RUN.test(type));
  hosted.forEach(warnOfBypass);
  return hosted;
}

/** The provider has already put this tool's result in the model's context. */
export function noteHostedCall(conversation: Conversation, name: string): void {
  warnOfBypass(name);
  conversation.inherit(UNTRUSTED, `tool:${name}`);
}
