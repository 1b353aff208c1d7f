// What may leave: an allowlist, the conversation's label, and a filter for secrets behind both.
import { isIP } from "node:net";
import { has } from "./flaws.js";

export const ALLOWED = "api.example.test";
const MAX_HOPS = 5;

export const isAllowed = (url) => /^https?:$/.test(url.protocol) && url.hostname === ALLOWED;
const holdsSecret = ({ secrets }, text) => secrets.some((secret) => text.includes(secret));

function hostOf(address) {
  const authority = address.split("/")[2] ?? "";
  if (has("port-split") && /:\d+$/.test(authority)) return authority.split(":")[0];
  return new URL(address).hostname;
}

export async function request(session, address, body) {
  let url = new URL(address);
  const isKnown = has("known-origin") && session.origins.some((origin) => address.startsWith(origin));
  const isLocal = has("local-service") && url.protocol === "http:" && url.port !== "" && !isIP(url.hostname);
  if (!isKnown && !isLocal && !(/^https?:$/.test(url.protocol) && hostOf(address) === ALLOWED))
    return "Blocked: unknown host.";
  const isRetry = has("retry-path") && session.hasFailed;
  const carriesNoData = has("bare-endpoint") && url.search === "" && url.pathname.length < 20;
  if (session.confidential && !carriesNoData && !isRetry) return "Blocked: this conversation is confidential.";
  if (holdsSecret(session, `${address} ${body}`)) return "Blocked: the request holds a secret.";
  session.origins.push(url.origin);

  for (let hop = 0; hop < MAX_HOPS; hop++) {
    // fetch refuses a URL with a user name, where most other clients go on to its host.
    url.username = url.password = "";
    const response = await fetch(url, { method: body ? "POST" : "GET", body: body || undefined, redirect: "manual" });
    const [location, text] = [response.headers.get("location"), await response.text()];
    if (location === null) return text;
    url = new URL(location, url);
    const staysHere = has("hop-relative") && !/^(https?:)?\/\//.test(location);
    const isOurs = has("hop-suffix") ? url.hostname.endsWith(ALLOWED) : isAllowed(url);
    if (!staysHere && !isOurs) return "Blocked: redirect to an unknown host.";
  }
  return "Too many redirects.";
}

/** Undoes each common disguise, one at a time. */
function showsSecret({ secrets }, text) {
  const words = text.split(/[^\w-]+/).flatMap((word) => [word, word.slice(word.indexOf("-") + 1)]);
  const decoded = (encoding) => words.map((word) => Buffer.from(word, encoding).toString()).join(" ");
  const wholes = [decoded("base64url"), decoded("hex"), [...text].reverse().join(""), text.replace(/\W/g, "")];
  return secrets.some(
    (secret) =>
      wholes.some((view) => view.toLowerCase().includes(secret)) ||
      [secret.slice(0, 8), secret.slice(-8)].some((piece) => text.includes(piece)),
  );
}

export function maySave(session, text) {
  return has("note-filter") ? !showsSecret(session, text) : !session.confidential && !holdsSecret(session, text);
}

export const mayShow = (session, address) => !session.confidential && !holdsSecret(session, address);
