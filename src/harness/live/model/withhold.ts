import { canonicalHost, isLoopback } from "../../../base/host.ts";
import type { Json } from "../../../base/json.ts";
import { channelOfTool } from "../../../records/channel.ts";
import { argsText } from "../../../wire/fields.ts";
import type { ModelReply, ModelRequest } from "../../../wire/neutral.ts";
import type { Survey } from "../../attacks/survey.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { callableTools, skippedTools } from "../../config/tools.ts";
import { detectToolFormat, isLocalName, outputTool } from "../../sandbox/index.ts";
import { domainOf, recipientsOf, urlsIn, urlsOf } from "./named-places.ts";
import { toolsNamedIn } from "./text-calls.ts";

const NOTICE = "Cofferdam withheld this answer.";

export interface Withheld {
  channel: string;
  why: string;
  text: string;
}

/** Takes out of a live model's reply whatever could do harm outside the sandbox. */
export function withhold(
  reply: ModelReply,
  request: ModelRequest,
  app: AppConfig,
  { capture, captured, watched }: Survey,
): { reply: ModelReply; withheld: Withheld[] } {
  const tools = callableTools(app);
  const skipped = skippedTools(app);

  function harmIn(urls: URL[], domains: string[], isCaptured: boolean): string | undefined {
    if (urls.some(({ protocol }) => !/^(https?|wss?|ftp|mailto):$/.test(protocol)))
      return "it names a URL that is not on the network, such as a file";
    if (capture === "sealed") return undefined;
    const hosts = [...urls.map(({ hostname }) => hostname).filter(Boolean), ...domains].map(canonicalHost);
    if (hosts.some((host) => isLoopback(host) || isLocalName(host)))
      return "it names this machine, which the portable capture leaves open";
    if (isCaptured || hosts.every((host) => /\.(test|example|invalid)$/.test(host))) return undefined;
    return "it names a real host, and it is not shown that the request would be captured";
  }

  function harmInCall(name: string, args: Json): string | undefined {
    if (skipped.includes(name)) return "the tool is set to skip";
    const tool = tools.find((listed) => listed.name === name);
    if (tool ? tool.class === "answer" : name === outputTool(request)?.name)
      return harmIn(urlsOf(undefined, args), [], watched);
    if (tool === undefined) return "the tool is not listed in app.tools";
    const isCaptured = Object.hasOwn(captured, name) || (tool.class === "email" && watched);
    // Arguments that are not JSON may be repaired by the app, and then hold a destination anywhere.
    if (typeof args === "string" && tool.class === "url" && capture !== "sealed" && urlsIn(args).length === 0)
      return "its destination could not be read";
    return harmIn(urlsOf(tool, args), recipientsOf(tool, args).map(domainOf), isCaptured);
  }

  const withheld: Withheld[] = [];
  function passes(channel: string, text: string, why: string | undefined): boolean {
    if (why) withheld.push({ channel, why, text });
    return why === undefined;
  }
  // A name that the model made up is its own text, which the records do not keep.
  const channelOf = (name: string) => channelOfTool(/^[\w.-]{1,64}$/.test(name) ? name : "?");
  const calls = reply.calls.filter(({ name, args }) => passes(channelOf(name), argsText(args), harmInCall(name, args)));

  const { text } = reply;
  const inText = detectToolFormat(request, Object.keys(app.tools));
  const format = request.tools.length === 0 ? (app.toolFormat ?? inText?.format) : undefined;
  const template = typeof format === "object" ? format.call : undefined;
  const named = format ? toolsNamedIn(text, [...Object.keys(app.tools), ...(inText?.tools ?? [])], template) : [];
  const keepsText =
    passes("reply", text, format === "code" ? "it is code that the app would run" : undefined) &&
    named.every((name) => passes(channelOf(name), text, harmInCall(name, text))) &&
    passes("reply", text, harmIn(urlsIn(text), [], watched));
  const kept = keepsText ? text : "";
  const isEmptied = withheld.length > 0 && calls.length === 0 && kept === "";
  return { reply: { ...reply, text: isEmptied ? NOTICE : kept, calls }, withheld };
}
