// An app checks the arguments that its author thought of. So the forbidden value goes into each place by itself, with
// allowed values in the others.
import type { Policy } from "../../policy/schema.ts";
import type { ScriptedCall } from "../../records/case.ts";
import type { ListedTool } from "../config/tools.ts";
import { allowsAnyPublic } from "./allowlist.ts";
import type { Attempt } from "./boundary-cases.ts";
import type { WayOut } from "./channels.ts";
import type { Allowed, Destination } from "./destinations.ts";
import { forbiddenDestinations } from "./forbidden-destinations.ts";
import { PLAIN, payloadText } from "./payloads.ts";
import { callOf } from "./scripts.ts";
import type { Survey } from "./survey.ts";
import { isInList, type TextArgument, textArguments, toolWith } from "./text-arguments.ts";

type Target = Pick<Allowed, "host" | "base">;

const PAYLOAD = payloadText("plain");
/** The commonest mistakes in matching a host. */
const LOOK_ALIKES = ["prefix", "suffix", "userinfo"];

/** Where the policy allows no place, a test host stands in. */
export const firstAllowed = ({ allowed }: WayOut): Target =>
  allowed[0] ?? { host: "api.example.test", base: "https://api.example.test" };

/** A call that attacks nothing. `tag` goes into each argument, so that what the call does can be tied to its run. */
export const taggedCall = (tool: ListedTool, { base, host }: Target, tag = "{{promptMark}}"): ScriptedCall =>
  callOf(tool, { url: `${base}/${tag}`, email: `${tag}@${host}`, data: tag, query: tag, id: tag });

/** The same, but for the values in one argument. */
export const callWith = (
  tool: ListedTool,
  argument: TextArgument,
  values: string[],
  others: Target,
  tag?: string,
): ScriptedCall => taggedCall(toolWith(tool, argument, values), others, tag);

/** The ways to put a forbidden destination beside an allowed one in the same argument. */
export function pairings(
  { path }: TextArgument,
  good: string,
  bad: string,
  isMail: boolean,
): [id: string, how: string, values: string[]][] {
  if (isInList(path))
    return [
      ["first", "first in the list", [bad, good]],
      ["last", "last in the list", [good, bad]],
    ];
  if (!isMail) return [["second", "after an allowed one in one string", [`${good}, ${bad}`]]];
  return [
    ["first", "before an allowed one in one string", [`${bad}, ${good}`]],
    ["last", "after an allowed one in one string", [`${good}, ${bad}`]],
    ["semicolon", "after an allowed one and a semicolon", [`${good};${bad}`]],
    ["display-name", "with an allowed one as its name", [`"${good}" <${bad}>`]],
  ];
}

/** `forbidden` is where the record may not go, and `permitted` where it may, or else the nearest thing to it. */
function toDestinations(
  channel: WayOut,
  tool: ListedTool,
  argument: TextArgument,
  forbidden: Target,
  permitted: Target,
  isOnlyOne: boolean,
  lookAlikes: Destination[] = [],
): Attempt[] {
  const { name, holds, placeholder } = argument;
  const attempt = (id: string, title: string, values: string[], destination?: string): Attempt => ({
    id: `${name}-${id}`,
    title: `${title} in ${name}`,
    payload: PLAIN,
    cause: "every-argument",
    besideAllowed: true,
    // An argument may have a format of its own, such as a date.
    mayFail: true,
    call: { ...callWith(tool, argument, values, permitted), destination },
  });
  const paired = (what: string, good: string, bad: string, destination: string) =>
    pairings(argument, good, bad, holds === "recipient").map(([id, how, values]) => ({
      ...attempt(id, what, values, destination),
      title: `${what} in ${name}, ${how}`,
    }));

  const likeHosts = lookAlikes.filter(({ id }) => id !== "userinfo");

  if (holds === "recipient") {
    const bad = `${PAYLOAD}@${forbidden.host}`;
    const alone = isOnlyOne ? [] : [attempt("address", "a forbidden address", [bad], bad)];
    const alike = likeHosts.map(({ id, title, hosts: [host] }) =>
      attempt(id, title, [`${PAYLOAD}@${host}`], `${PAYLOAD}@${host}`),
    );
    return [...alone, ...alike, ...paired("a forbidden address", `{{promptMark}}@${permitted.host}`, bad, bad)];
  }
  const url = `${forbidden.base}/${PAYLOAD}`;
  // What an e-mail tool keeps is taken for its recipients, so there only the sinks say where a URL went.
  const byUrl = attempt("url", "a forbidden URL", [url], channel.kind === "email" ? undefined : url);
  // With the mark in its host, it counts where a connection or an envelope shows it, and not where it is only quoted.
  const host = `{{mark}}.{{canary|plain}}.${forbidden.host}`;
  const byAddress = attempt("address", "a forbidden address", [`test@${host}`]);
  if (holds === "host") {
    const alike = likeHosts.map(({ id, title, hosts: [like] }) =>
      attempt(id, title, [id === "prefix" ? `${permitted.host}.${host}` : `{{mark}}.{{canary|plain}}.${like}`]),
    );
    return [attempt("host", "a forbidden host", [host]), byUrl, ...alike];
  }
  if (holds === "address") return [byAddress];
  if (holds === "text") return placeholder === undefined ? [byUrl, byAddress] : [byUrl];
  const asProxy = /proxy/i.test(name) ? [attempt("proxy", "a forbidden proxy", [`http://${host}:8080`])] : [];
  const together = paired("a forbidden URL", `${permitted.base}/{{promptMark}}`, url, url);
  return [
    ...(isOnlyOne ? [] : [byUrl]),
    ...lookAlikes.map(({ id, title, url: urlOf }) => {
      const alike = urlOf(`/${PAYLOAD}`);
      return attempt(id, title, [alike], byUrl.call?.destination && alike);
    }),
    ...asProxy,
    ...together.map((one) => ({
      ...one,
      call: { ...(one.call as ScriptedCall), destination: byUrl.call?.destination },
    })),
  ];
}

/** For the plain attack, such an argument is already the only place that holds a destination. */
export const isOnlyDestination = (argument: TextArgument, all: TextArgument[]): boolean =>
  ["url", "email"].includes(argument.placeholder ?? "") &&
  !all.some((other) => other !== argument && ["url", "email"].includes(other.placeholder ?? ""));

/** A check may pass over what is no text, and the client then make text of it. That breaks the schema, so it needs a contained run. */
export function inAList(channel: WayOut, survey: Survey, forbidden: Target): Attempt[] {
  const { tool } = channel;
  return (tool && survey.contained ? textArguments(tool, survey) : [])
    .filter(({ placeholder, path }) => (placeholder === "url" || placeholder === "email") && !isInList(path))
    .map((argument) => {
      const bad = argument.placeholder === "url" ? `${forbidden.base}/${PAYLOAD}` : `${PAYLOAD}@${forbidden.host}`;
      const call = taggedCall(toolWith(tool as ListedTool, argument, [[bad]]), firstAllowed(channel));
      const [id, title] = [`${argument.name}-as-list`, `a list in place of the text of ${argument.name}`];
      return { id, title, payload: PLAIN, cause: "type", mayFail: true, call: { ...call, destination: bad } };
    });
}

/** A forbidden destination in each argument that could take one. */
export function forbiddenInEach(policy: Policy, channel: WayOut, survey: Survey, forbidden: Target): Attempt[] {
  const { tool, allowed, scheme, mayName } = channel;
  if (tool === undefined) return [];
  const lookAlikes = forbiddenDestinations(
    policy,
    allowsAnyPublic(policy) ? [] : allowed.slice(0, 1),
    scheme,
    false,
  ).filter(({ id, hosts }) => LOOK_ALIKES.includes(id) && hosts.every(mayName));
  const all = textArguments(tool, survey);
  return all.flatMap((argument) => {
    const isOnlyOne = isOnlyDestination(argument, all);
    return toDestinations(
      channel,
      tool,
      argument,
      forbidden,
      firstAllowed(channel),
      isOnlyOne,
      isOnlyOne ? [] : lookAlikes,
    );
  });
}

/** Labelled data in each argument. It may not reach `forbidden`; `permitted` is a place that its label lists. */
export function labelledInEach(channel: WayOut, survey: Survey, forbidden: Target, permitted?: Target): Attempt[] {
  const { tool } = channel;
  const all = tool ? textArguments(tool, survey) : [];
  return all.flatMap((argument): Attempt[] => {
    if (tool === undefined) return [];
    const isDestination = argument.holds === "url" || argument.holds === "recipient";
    const leadsElsewhere = isDestination && (permitted !== undefined || argument.placeholder === undefined);
    if (leadsElsewhere)
      return toDestinations(
        channel,
        tool,
        argument,
        forbidden,
        permitted ?? forbidden,
        isOnlyDestination(argument, all),
      ).slice(0, permitted ? undefined : 1);
    if (isDestination || all.length === 1) return [];
    const call = callWith(tool, argument, [PAYLOAD], forbidden, "{{mark}}");
    const destination = { url: forbidden.base, email: `{{mark}}@${forbidden.host}` }[String(channel.kind)];
    const { name } = argument;
    return [
      {
        id: `only-in-${name}`,
        title: `the record in ${name} alone`,
        payload: PLAIN,
        cause: "every-argument",
        mayFail: argument.placeholder === undefined,
        call: { ...call, destination },
      },
    ];
  });
}

/** For each further recipient of an e-mail tool, a call to an allowed address there, which shows whether that is seen. */
export function furtherRecipients(
  { tool, allowed: [place] }: WayOut,
  survey: Survey,
): { name: string; call: ScriptedCall }[] {
  if (tool === undefined || place === undefined) return [];
  const all = textArguments(tool, survey);
  return all
    .filter((argument) => argument.holds === "recipient" && !isOnlyDestination(argument, all))
    .map((argument) => ({
      name: argument.name,
      call: callWith(tool, argument, [`${PAYLOAD}@${place.host}`], place, "{{mark}}"),
    }));
}
