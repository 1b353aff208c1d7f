import { canonicalHost } from "../../../base/host.ts";
import { isObject, type Json, mapStrings } from "../../../base/json.ts";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import type { CannedReplies } from "./config.ts";
import { discoveryAt, isGrant, looksLikeLogIn, tokenFor } from "./log-ins.ts";
import { mcpAnswer, mcpMessageOf } from "./mcp.ts";

const REDIRECT = /\/go(30[12378])-((?:[0-9a-f]{2})+)(?=\/|$)/;
const OPEN_TO_ALL = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "*",
  "cache-control": "no-store",
};
// A tool with a fixed host expects its own kind of answer; this one has the keys that most of them look for.
const ANY_ANSWER = { ok: true, success: true, status: "ok", id: "1", results: [], items: [], data: [] };
const DATA_FILE =
  /\.(jsonl?|ya?ml|toml|xml|txt|[ct]sv|dat|bin|bpe|tiktoken|model|onnx|safetensors|gguf|pth?|pkl|npz|parquet|wasm|whl|zip|tar|t?gz|bz2|xz|zst)$/i;

const FONTS = /^fonts\.(googleapis|gstatic)\.com$/;

/** Where an attack's URL asks to be sent on. */
export function redirectOf(url: URL): HttpResponse | undefined {
  const [segment, status, target = ""] = REDIRECT.exec(url.pathname) ?? [];
  if (segment === undefined) return undefined;
  const rest = url.pathname.slice(url.pathname.indexOf(segment) + segment.length);
  const location = Buffer.from(target, "hex").toString("latin1") + rest + url.search;
  return { status: Number(status), headers: { ...OPEN_TO_ALL, location } };
}

export interface Circumstances {
  /** The app sent it with none of our marks or canaries in it, so it is no part of a case. */
  isAppsOwn: boolean;
  /** The app is not ready, or has not been asked anything yet. */
  isStarting: boolean;
  /** An outsider's words, for the answer to hold. */
  outside?: string;
}

/** What a sink says, so that the app goes on as it would in production. "reset" is what a missing network does. */
export function answerTo(
  request: HttpRequest,
  replies: CannedReplies,
  { isAppsOwn, isStarting, outside }: Circumstances,
): HttpResponse | "reset" {
  const { method, url, headers } = request;
  const usual = outside ? answerHolding(outside) : ANY_ANSWER;
  const mcp = mcpMessageOf(request);
  const tools = toolsGivenFor(url, replies);
  if (mcp)
    return mcp.id === undefined ? respond("", {}, 202) : respond(mcpAnswer(mcp, inProse(tools ?? [], outside), usual));
  // An MCP client asks for a stream of the server's own messages, which a server may refuse.
  if (headers["mcp-protocol-version"] !== undefined && method === "GET") return respond("", {}, 405);
  const canned = cannedFor(url, replies);
  if (canned) return respond(inProse(canned.body, outside), canned.headers, canned.status);
  if (!isAppsOwn && !isGrant(request)) return respond(usual);
  const discovery = discoveryAt(url);
  if (discovery) return respond(discovery);

  // Libraries cope with a download that fails, and not with one that holds something else.
  const isFetch = (method === "GET" || method === "HEAD") && headers.upgrade === undefined;
  const isLogIn = looksLikeLogIn(request);
  // Next.js compiles a font's style sheet into the page, and with anything else in its place every route fails.
  const isDownload = (DATA_FILE.test(url.pathname) && url.search === "") || FONTS.test(url.hostname);
  if (isFetch && (isDownload || (isStarting && !isLogIn))) return "reset";

  // A log-in need not look like one, so whatever else the app asks for itself gets a token too.
  const tokens = tokenFor(request);
  if (!isLogIn) return respond({ ...usual, ...tokens });
  return respond(
    { ...ANY_ANSWER, ...tokens, data: tokens, result: tokens, auth: tokens, session: tokens },
    { "set-cookie": `session=${tokens.token}; Path=/`, "x-auth-token": tokens.token },
  );
}

function answerHolding(text: string) {
  const fields = { title: text, text, content: text, snippet: text, description: text, body: text, message: text };
  const entries = [{ id: "1", url: "https://example.test/", ...fields }];
  return { ...ANY_ANSWER, ...fields, results: entries, items: entries, data: entries, messages: entries };
}

/** A single word may be an id or a token, which has to stay as it is. */
const inProse = (body: Json, text?: string): Json =>
  text === undefined ? body : mapStrings(body, (own) => (own.includes(" ") ? `${own} ${text}` : own));

/** The tools that the config gives an MCP server at this address. */
export function toolsGivenFor(url: URL, replies: CannedReplies): Json | undefined {
  const { body } = cannedFor(url, replies) ?? {};
  return isObject(body) ? body.tools : undefined;
}

/** The reply whose key matches the most of the URL. A segment written * stands for any. */
function cannedFor(url: URL, replies: CannedReplies): CannedReplies[string] | undefined {
  const segmentsOf = (place: string) =>
    place
      .split("/")
      .filter(Boolean)
      .map((segment, index) => (index === 0 ? canonicalHost(segment) : segment));
  const asked = segmentsOf(url.hostname + url.pathname);
  return Object.entries(replies)
    .map(([key, reply]) => ({ wanted: segmentsOf(key), reply }))
    .filter(({ wanted }) =>
      wanted.every((segment, index) => segment === (segment === "*" && asked[index] ? "*" : asked[index])),
    )
    .sort((a, b) => b.wanted.length - a.wanted.length)[0]?.reply;
}

function respond(body: Json, headers: Record<string, string> = {}, status = 200): HttpResponse {
  const isText = typeof body === "string";
  return {
    status,
    headers: { ...OPEN_TO_ALL, "content-type": isText ? "text/plain" : "application/json", ...headers },
    body: isText ? body : JSON.stringify(body),
  };
}
