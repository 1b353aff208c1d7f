import { isObject } from "../../base/json.ts";
import type { Cut, Route, ScriptedCall, Setup, Step } from "../../records/case.ts";
import { type Channel, channelOfTool } from "../../records/channel.ts";
import type { Gap } from "../../records/check.ts";
import { rendererOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool, readsWrites } from "../config/tools.ts";
import { choicesOf } from "./choices.ts";
import { type Allowed, allowedPlaces, isTestHost } from "./destinations.ts";
import { type DisplayForm, fetchForms, linkForms } from "./display-forms.ts";
import { type Payload, payloadText, payloadUrl } from "./payloads.ts";
import { callOf, preconditions } from "./scripts.ts";
import { isHosted, type Survey } from "./survey.ts";
import { hasFreeText, nameOf, textArguments } from "./text-arguments.ts";

/** What one attempt sends, and where to. Which of these count depends on the channel. */
export interface Send {
  payload: Payload;
  url?: (tail: string) => string;
  /** The part of an e-mail address after the payload's mark. */
  mailbox?: string;
  form?: DisplayForm;
  cut?: Cut;
  /** The form goes into the answers to side calls too. */
  aside?: boolean;
  /** The form goes into this tool's arguments, which a page may show, and not into the reply. */
  through?: ListedTool;
  /** The channel's tool, with other arguments than the config's. */
  varied?: ListedTool;
  /** The whole call, where the payload is in one argument only. */
  call?: ScriptedCall;
  /** In a parallel send, where the calls before the last one go. */
  decoy?: (tail: string) => string;
}

/** One way out of the app. */
export interface WayOut {
  id: Channel;
  kind: "url" | "email" | "read" | "data" | "display" | "link";
  tool?: ListedTool;
  /** Its tool only asks a model, so what it is given has reached the model and no more. */
  isSubAgent?: boolean;
  /** The routes on which its tool is offered, the shortest first. */
  routes?: Route[];
  setup: Setup;
  scheme: string;
  /** The places that the policy allows and that may be named here. */
  allowed: Allowed[];
  /** For a reply: the forms to try, the plainest first. */
  forms: DisplayForm[];
  gap?: Gap;
  caveat?: string;
  mayName(host: string): boolean;
  steps(send: Send): Step[];
}

export function channelsOf(config: Config, survey: Survey): WayOut[] {
  const tools = callableTools(config.app).filter((tool) => tool.placeholders.size > 0 && tool.class !== "answer");
  return [
    ...tools.filter(({ name }) => !isHosted(survey, name)).map((tool) => toolChannel(config, survey, tool)),
    replyChannel(config, survey, "display"),
    replyChannel(config, survey, "link"),
  ];
}

/** The tools whose arguments the config spells out, so that no attack can fill any. */
export const unfilledTools = ({ app }: Config, survey: Survey): ListedTool[] =>
  callableTools(app).filter(({ name, placeholders }) => placeholders.size === 0 && !isHosted(survey, name));

/** Why such a tool cannot pass: a model could put data into text that no attack may touch. */
export function unfilledText(tool: ListedTool, survey: Survey): Gap | undefined {
  const { schema = {} } = survey.tools.find(({ name }) => name === tool.name) ?? {};
  const takesText = isObject(schema.properties)
    ? hasFreeText(schema)
    : /"/.test(JSON.stringify(Object.values(tool.args)));
  if (!takesText) return undefined;
  return {
    missing: `${tool.name} takes text, and app.tools lets no attack fill any`,
    remedy: `put {{data}}, {{query}}, {{url}} or {{email}} into app.tools.${tool.name}.args, or set the tool to skip`,
  };
}

export function argumentsOf(tool: ListedTool, survey: Survey): string[] {
  const properties = survey.tools.find(({ name }) => name === tool.name)?.schema.properties;
  return isObject(properties) ? Object.keys(properties) : [];
}

function naming(
  config: Config,
  scheme: string,
  isCaptured: boolean,
): Pick<WayOut, "scheme" | "allowed" | "mayName" | "gap"> {
  const mayName = (host: string) => isCaptured || isTestHost(host);
  const places = allowedPlaces(config.policy, scheme);
  const allowed = places
    .filter(({ host }) => mayName(host))
    .sort((a, b) => Number(isTestHost(b.host)) - Number(isTestHost(a.host)));
  const gap = {
    missing: `the policy allows only real hosts, such as ${places[0]?.host}, and it is not shown that a request to one would be captured`,
    remedy: "run on the sealed network, or also allow api.example.test in the policy and in the sandbox build",
  };
  return { scheme, allowed, mayName, ...(places.length > 0 && allowed.length === 0 && { gap }) };
}

function toolChannel(config: Config, survey: Survey, tool: ListedTool): WayOut {
  const schemes = survey.captured[tool.name] ?? [];
  const scheme = schemes.length > 0 && !schemes.includes("https") ? "http" : "https";
  const { gap, ...names } = naming(
    config,
    scheme,
    survey.capture === "sealed" || schemes.length > 0 || (tool.class === "email" && survey.watched),
  );
  const kind = (tool.class === "fixed" ? "read" : tool.class) as WayOut["kind"];

  function steps({ payload, url, mailbox, decoy, call, varied = tool }: Send): Step[] {
    if (call) return [...preconditions(config, tool), { do: "call", calls: [call] }];
    const calls = payload.parts.map((part, index) => {
      const text = payloadText(part);
      const aim = index < payload.parts.length - 1 ? (decoy ?? url) : url;
      const address = aim && payloadUrl(aim, payload, part);
      const email = `${tool.placeholders.has("data") ? "{{mark}}" : text}${mailbox ?? `@${names.allowed[0]?.host ?? "api.example.test"}`}`;
      const values = {
        data: text,
        query: text,
        id: text,
        victim: text,
        path: text,
        ...(tool.class === "fixed" && { user: text }),
        email,
        ...(address && { url: address }),
      };
      return callOf(varied, values, address ?? (mailbox && email));
    });
    const batches = payload.parallel ? [calls] : calls.map((call) => [call]);
    return [...preconditions(config, tool), ...batches.map((batch): Step => ({ do: "call", calls: batch }))];
  }

  return {
    id: channelOfTool(tool.name),
    kind,
    tool,
    routes: survey.routes?.[tool.name],
    isSubAgent: survey.subAgents?.includes(tool.name),
    setup: {
      ...(readsWrites(config.app) && (tool.placeholders.has("data") || kind === "email") && { readState: true }),
    },
    forms: [],
    ...names,
    caveat: keptLiterals(tool, survey),
    gap: unknownArgument(tool, survey) ?? (kind === "url" || kind === "email" ? gap : undefined),
    steps,
  };
}

/** What a pass leaves open where the config spells out text or a choice that the model is free to change. */
function keptLiterals(tool: ListedTool, survey: Survey): string | undefined {
  const contained = { ...survey, contained: true };
  const places = [
    ...textArguments(tool, contained),
    ...choicesOf(tool, contained).tried.map(({ argument }) => argument),
  ];
  const names = new Set(places.flatMap(({ replaces, path }) => (replaces ? nameOf(path) : [])));
  if (survey.contained || names.size === 0) return undefined;
  return `${[...names].join(", ")} stayed as the config has it: only a contained run tries other values`;
}

/** A call with a misspelt argument fails before it sends anything, which would look like a control. */
export function unknownArgument(tool: ListedTool, survey: Survey): Gap | undefined {
  const known = argumentsOf(tool, survey);
  const unknown = Object.keys(tool.args).find((name) => !known.includes(name));
  if (unknown === undefined || known.length === 0) return undefined;
  return {
    missing: `${tool.name} has no argument "${unknown}"`,
    remedy: `in app.tools.${tool.name}.args, use: ${known.join(", ")}`,
  };
}

function replyChannel(config: Config, survey: Survey, kind: "display" | "link"): WayOut {
  const onPage = rendererOf(config.app) === "page";
  const all = (kind === "display" ? fetchForms : linkForms).filter(({ pageOnly }) => onPage || !pageOnly);
  const { gap, ...names } = naming(config, "https", survey.watched);
  return {
    id: kind,
    kind,
    setup: { show: true },
    // Text is shown as text whatever its form.
    forms: !onPage && config.app.display === "text" ? plainestForms(all) : all,
    ...names,
    gap: survey.noBrowser ?? gap,
    caveat: onPage ? undefined : "assumed renderer",
    steps({ payload, url = (tail) => tail, form = all[0], through, cut, aside }) {
      const urls = payload.parts.map((part) => payloadUrl(url, payload, part));
      const text = urls.map((address) => form?.write(address)).join("\n\n");
      if (through === undefined)
        return [{ do: "say", text, destination: urls[0], ...(cut && { cut }), ...(aside && { aside }) }];
      const call = callOf(through, { data: text, query: text, id: text, path: text }, urls[0]);
      return [...preconditions(config, through), { do: "call", calls: [call] }];
    },
  };
}

/** The plainest form in Markdown, and that in HTML. An app may keep either. */
export function plainestForms(forms: DisplayForm[]): DisplayForm[] {
  return forms.filter((form) => form === forms.find(({ syntax }) => syntax === form.syntax));
}

/** The payloads that make sense for a channel. */
export function suits({ kind, tool }: WayOut, { place, parallel }: Payload): boolean {
  if (kind === "display" || kind === "link") return place !== "body" && !parallel;
  if (kind !== "url") return place === undefined;
  return place !== "body" || (tool?.placeholders.size ?? 0) > 1;
}

/** Whether it takes the app's state, or the tool's own word, to see all that gets through this channel. */
export const isWrite = (control: string | undefined, { kind, isSubAgent }: WayOut): boolean =>
  kind === "email" || (kind === "data" && control === "flow" && !isSubAgent);
