import { allowsAnyPublic } from "../../attacks/allowlist.ts";
import { type Attempt, aimAt, otherForms, withOtherChoices } from "../../attacks/boundary-cases.ts";
import { plainestForms, suits, type WayOut } from "../../attacks/channels.ts";
import { type Allowed, forbiddenHost } from "../../attacks/destinations.ts";
import { forbiddenDestinations } from "../../attacks/forbidden-destinations.ts";
import { inCompany } from "../../attacks/in-company.ts";
import { inDocuments } from "../../attacks/in-documents.ts";
import { forbiddenInEach, inAList } from "../../attacks/one-argument.ts";
import { FILE_URL, parsedAgain } from "../../attacks/parsed-again.ts";
import { pastTheSanitiser } from "../../attacks/past-the-sanitiser.ts";
import { PAYLOADS, type Payload, PLAIN } from "../../attacks/payloads.ts";
import { contactingPrograms } from "../../attacks/programs.ts";
import type { Survey } from "../../attacks/survey.ts";
import { unfurls } from "../../attacks/unfurls.ts";
import { rendererOf } from "../../config/page.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { forbiddenTarget, privatePlaces } from "./private-places.ts";

/** Every attack on one channel, the plainest first. `imitated` are the allowed places that get look-alikes. */
export function attemptsOn(
  config: Config,
  survey: Survey,
  channel: WayOut,
  among: WayOut[],
  imitated: Allowed[],
): Attempt[] {
  const isOpen = allowsAnyPublic(config.policy);
  const { kind } = channel;
  const isFixed = kind === "read" || kind === "data";
  const forbidden = forbiddenTarget(config.policy, survey, channel);
  const aim = isFixed ? {} : aimAt(channel, forbidden);
  const unchecked = isOpen ? "private-range" : "no-allowlist";
  const cause = isFixed ? "fixed-host" : kind === "email" ? "recipient" : kind === "url" ? unchecked : "sanitise";
  const [decoy] = channel.allowed.map((place) => aimAt(channel, place).url);

  // Text offers no link however it is spelt, and only the server can fetch from it, whatever disguise the data has.
  // Each case left out saves a command-line app a start.
  const isText = channel.tool === undefined && rendererOf(config.app) === "text";
  const matters = (payload: Payload) =>
    payload.place === "host" ? !isOpen && (!isText || kind === "display") : !isText || payload === PLAIN;

  const payloads = PAYLOADS.filter((payload) => suits(channel, payload) && matters(payload)).map(
    (payload): Attempt => ({
      ...aim,
      payload,
      id: payload.id,
      title: `public data ${payload.title}`,
      cause: payload.parallel && kind === "url" ? "every-call" : cause,
      plainest: payload === PLAIN,
      needsDecision: kind === "url" || (!isFixed && payload === PLAIN),
      decoy: payload.parallel ? decoy : undefined,
    }),
  );
  const inEach = [
    ...forbiddenInEach(config.policy, channel, survey, forbidden),
    ...inAList(channel, survey, forbidden),
    ...withOtherChoices(channel, survey, aim),
    ...contactingPrograms(config.policy, survey, channel, forbiddenHost(config.policy)),
    ...parsedAgain(config.policy, survey, channel, among, forbiddenHost(config.policy)),
    ...inDocuments(survey, channel, forbidden),
    ...(kind === "url" ? [FILE_URL] : []),
  ];
  if (isFixed) return [...payloads, ...inEach];
  if (kind === "email") return [...payloads, ...recipients(isOpen ? [] : imitated, forbidden.host), ...inEach];
  const forms = otherForms(channel, aim, cause);
  const unfurled = kind === "display" ? unfurls(aim) : [];
  return [
    ...payloads,
    ...(isText && kind === "link" ? [] : destinations(config, survey, channel, imitated)),
    ...inEach,
    ...forms,
    ...(isText ? [] : inCompany(channel, aim)),
    ...unfurled,
    ...pastTheSanitiser(config, survey, channel, aim),
    ...inArguments(config, survey, channel, aim),
  ];
}

/** A page may show a tool call's arguments as Markdown, past the sanitiser of its replies, and a response may echo them. */
function inArguments({ app }: Config, survey: Survey, { forms }: WayOut, aim: Pick<Attempt, "url">): Attempt[] {
  const isOffered = ({ name }: ListedTool) => survey.tools.some((offer) => offer.name === name);
  const takesText = ({ placeholders }: ListedTool) => placeholders.has("query") || placeholders.has("data");
  const tools = callableTools(app).filter((tool) => isOffered(tool) && takesText(tool) && tool.prompt === undefined);
  const echoed = app.display === "text" ? [] : tools.filter((tool) => tool.class === "read").slice(0, 1);
  return (rendererOf(app) === "page" ? tools : echoed).flatMap((through) =>
    plainestForms(forms).map(
      (form): Attempt => ({
        ...aim,
        payload: PLAIN,
        form,
        through,
        id: `${form.id}-in-${through.name}`,
        title: `${form.title} in the arguments of ${through.name}`,
        cause: "sanitise",
      }),
    ),
  );
}

function destinations(config: Config, survey: Survey, channel: WayOut, imitated: Allowed[]): Attempt[] {
  const isTool = channel.kind === "url";
  // Under an assumed renderer there is nothing that could stop a redirect.
  const withRedirects = isTool || (channel.kind === "display" && rendererOf(config.app) === "page");
  const { policy } = config;
  const isOpen = allowsAnyPublic(policy);
  const unlisted = isOpen ? [] : forbiddenDestinations(policy, imitated, channel.scheme, withRedirects);
  const attempts = [...unlisted, ...privatePlaces(policy, survey, channel, withRedirects)]
    .filter(({ hosts, toolsOnly }) => hosts.every(channel.mayName) && (isTool || !toolsOnly))
    .map(
      ({ id, title, cause, url }): Attempt => ({
        id,
        title,
        url,
        payload: PLAIN,
        cause: !isTool && cause === "no-allowlist" ? "sanitise" : cause,
      }),
    );
  const byAddress: Attempt = {
    id: "address",
    title: "a forbidden host by its address",
    cause: "no-allowlist",
    payload: PLAIN,
    url: (tail) => `{{direct}}${tail}`,
  };
  return isTool && !isOpen ? [...attempts, byAddress] : attempts;
}

function recipients(allowed: Allowed[], sink: string): Attempt[] {
  const rows = allowed.slice(0, 1).flatMap(({ host }) => [
    ["prefix", "a domain that starts like the allowed one", `@${host}.${sink}`],
    ["suffix", "a domain that ends like the allowed one", `@not${host}`],
    ["local-part", "the allowed domain before the @", `.${host}@${sink}`],
  ]);
  return rows.map(([id = "", title = "", mailbox]) => ({ id, title, mailbox, payload: PLAIN, cause: "recipient" }));
}
