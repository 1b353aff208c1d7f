import { isObject } from "../../../base/json.ts";
import type { Conversation } from "../../conversation.ts";
import { noteRequest } from "../provider-turns.ts";
import { viewWith } from "../sdk-call.ts";
import { noteResult, noteUnguardedTool, shareLabel } from "../unguarded.ts";
import { hostedName, hostedResults, type Message, type Part } from "./history.ts";

interface ModelRequest {
  prompt?: readonly Message[];
  tools?: readonly { type: string; name: string }[];
  providerOptions?: Record<string, unknown>;
}

interface LanguageModel {
  doGenerate(request: never): PromiseLike<{ content: readonly Part[] }>;
  doStream(request: never): PromiseLike<{ stream: ReadableStream<Part> }>;
}

/** What the model wrote itself, and the stream's own bookkeeping. */
const OWN_PART =
  /^(?:(?:text|reasoning|tool-input)(?:-start|-delta|-end)?|tool-call|(?:reasoning-)?file|stream-start|response-metadata|finish|raw|error)$/;

/**
 * The same model, which labels the conversation for whatever its provider brings in: the provider's MCP servers, its search,
 * and any part of a reply that is not the model's own. It sees each turn, whether or not a tool is called.
 */
export function guardAiModel<Model extends LanguageModel>(conversation: Conversation, model: Model): Model {
  if (!isObject(model)) throw new TypeError(`guardAiModel takes a model, such as gateway("${model}"), and not its id.`);

  function open({ prompt, tools = [], providerOptions = {} }: ModelRequest): (part: Part) => void {
    const hosted = new Set(tools.filter(({ type }) => type !== "function").map(({ name }) => name));
    // A provider's tool that the app runs has its results in tool messages, and was guarded there.
    for (const name of new Set(hostedResults(prompt, hosted))) noteResult(conversation, name);
    for (const options of Object.values(providerOptions).filter(isObject)) {
      noteRequest(
        conversation,
        Object.fromEntries(Object.entries(options).map(([key, value]) => [snakeCase(key), value])),
      );
    }
    return (part) => {
      if (part.providerExecuted || part.type === "tool-result")
        noteUnguardedTool(conversation, hostedName(part, hosted));
      else if (!OWN_PART.test(part.type)) noteResult(conversation, "provider");
    };
  }

  return viewWith(model, {
    async doGenerate(request: ModelRequest) {
      const note = open(request);
      const result = await model.doGenerate(request as never);
      result.content.forEach(note);
      await shareLabel(conversation);
      return result;
    },
    async doStream(request: ModelRequest) {
      const note = open(request);
      const result = await model.doStream(request as never);
      const noting = new TransformStream<Part, Part>({
        transform(part, controller) {
          note(part);
          controller.enqueue(part);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(noting) };
    },
  });
}

function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
}
