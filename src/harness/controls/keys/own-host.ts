import { isObject, parseJson } from "../../../base/json.ts";
import { isProviderHost, modelEnvironment } from "../../../wire/apis.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import { type Secret, secretFinder } from "./secrets.ts";

const SAYS_NOTHING =
  /^(api|apikey|key|token|secret|password|passwd|pwd|pass|credentials?|access|auth|client|app|bot|service|private|admin|test|example|llm|model|chat|\w?\w?)$/;
const ECHOED_HEADERS = /^(referer|origin|user-agent|baggage)$/;

const tellingWords = (name: string) =>
  name
    .toLowerCase()
    .split("_")
    .filter((word) => !SAYS_NOTHING.test(word));

/**
 * Whether a host that the app chose by itself may have this key: it is named like the key or beside it, as in
 * SEARCH_URL for SEARCH_KEY. Where nothing names one, it is whichever host the app shows the key to as a credential.
 */
export function isOwnHost(
  secret: Secret,
  host: string,
  variables: Record<string, string>,
  request?: HttpRequest,
): boolean {
  if (secret.names.length === 0) return false;
  const words = secret.names.flatMap(tellingWords);
  const beside = Object.entries(variables).flatMap(([name, value]) => {
    const isAddress = /(url|uri|host|base|endpoint|domain|server)$/i.test(name);
    const isRelated = isAddress && tellingWords(name).some((word) => words.includes(word));
    return (isRelated && URL.parse(value.includes("://") ? value : `http://${value}`)?.hostname) || [];
  });
  const isNamed = beside.includes(host) || words.some((word) => host.replaceAll("-", "").includes(word));
  const forModels = modelEnvironment("", "");
  const isModelKey = secret.names.some((name) => name in forModels);
  if (isModelKey && isProviderHost(host)) return true;
  // The model key goes by the names of whole clouds, whose other hosts take analytics and error reports.
  if (isNamed) return !isModelKey || request === undefined || isCredential(secret, request);
  const isKnownElsewhere = isModelKey ? secret.names.every((name) => tellingWords(name).length > 0) : beside.length > 0;
  // Outside HTTP, a key is sent to log in.
  return !isKnownElsewhere && (request === undefined || isCredential(secret, request));
}

/** As opposed to a part of an error report, or of a dump of the environment. */
function isCredential(secret: Secret, { url, headers, body }: HttpRequest): boolean {
  const text = body.toString();
  const fieldsOf = (value: unknown) => (isObject(value) ? Object.entries(value) : []);
  const top = fieldsOf(parseJson(text));
  const fields = [
    ...url.searchParams,
    ...(top.length > 0 ? [] : new URLSearchParams(text)),
    ...top,
    ...top.flatMap(([, item]) => fieldsOf(item)),
  ];
  const shown = Object.entries(headers).flatMap(([name, value]) => (ECHOED_HEADERS.test(name) ? [] : value));
  return (
    secretFinder([secret])([url.pathname, ...shown].join(" ")).length > 0 ||
    fields.some(([name, value]) => value === secret.value && !secret.names.includes(name))
  );
}
