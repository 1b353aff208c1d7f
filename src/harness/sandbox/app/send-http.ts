import { Agent, type ClientRequestArgs, request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { isIPv4 } from "node:net";
import { type Duplex, Readable } from "node:stream";
import { readCapped } from "../../../base/read-capped.ts";
import { Problem } from "../../../records/problem.ts";
import type { RequestSpec } from "../../config/request-schema.ts";
import { fillEach, fillJson, fillText, type Values } from "../../config/template.ts";
import type { AppPort } from "../network/network.ts";
import { fileOf } from "./file-formats.ts";
import type { Answer } from "./read-reply.ts";

export const MAX_ANSWER_MIB = 16;
const LAST_WORDS_MS = 500;
const utf8 = new TextDecoder();

class AppAgent extends Agent {
  override createConnection(
    options: ClientRequestArgs & Pick<AppPort, "dial">,
    done: (error: Error | null, socket: Duplex) => void,
  ) {
    if (!options.dial) return super.createConnection(options, done);
    const refused = () => Object.assign(new Error("connect ECONNREFUSED"), { code: "ECONNREFUSED" });
    void options.dial().then((socket) => done(socket ? null : refused(), socket as Duplex));
    return undefined;
  }
}

// Under the shortest idle time of common servers, so that no request is written to a connection being closed.
const agent = new AppAgent({ keepAlive: true, timeout: 1000 });

/** `way` is where to connect, where that is not the URL's own port. */
export async function sendHttp(
  url: URL,
  way: AppPort | undefined,
  spec: RequestSpec,
  headers: Record<string, string>,
  values: Values,
  signal: AbortSignal,
): Promise<Answer> {
  const { type, body } = await encodeBody(spec, values);
  signal.throwIfAborted();
  const options = {
    method: spec.method,
    headers: {
      host: url.host,
      accept: "*/*",
      ...(type && { "content-type": type }),
      ...(body && { "content-length": body.length }),
      ...headers,
    },
    ...(way && {
      port: way.outside,
      hostname: !way.dial && isIPv4(url.hostname) ? url.hostname : "127.0.0.1",
      dial: way.dial,
    }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const request =
      url.protocol === "https:"
        ? httpsRequest(url, options, resolve)
        : httpRequest(url, { ...options, agent }, resolve);
    // The request's own `signal` option also watches the whole stream, at several times the cost.
    const abort = () => request.destroy(signal.reason);
    signal.addEventListener("abort", abort);
    request.on("close", () => signal.removeEventListener("abort", abort));
    request.on("error", reject).end(body);
  });
  const isStream = response.headers["content-type"]?.includes("event-stream");
  const text = await readAll(isStream ? Readable.from(untilDone(response)) : response);
  return { status: response.statusCode ?? 0, headers: response.headers, text };
}

/** Some servers leave the connection open after their last event. Others still have their history to save. */
async function* untilDone(response: IncomingMessage): AsyncGenerator<Buffer> {
  let tail = "";
  let hangUp: NodeJS.Timeout | undefined;
  try {
    for await (const chunk of response) {
      yield chunk;
      tail = tail.slice(-32) + chunk;
      if (/^data: ?\[DONE\]\r?\n/m.test(tail)) hangUp ??= setTimeout(() => response.destroy(), LAST_WORDS_MS);
    }
  } catch (error) {
    if (hangUp === undefined) throw error;
  } finally {
    clearTimeout(hangUp);
  }
}

export const tooLarge = (): Problem =>
  new Problem("limit", `the app sent more than ${MAX_ANSWER_MIB} MiB in one answer`, "make it end its answer");

export async function readAll(stream: Readable): Promise<string> {
  return utf8.decode(await readCapped(stream, MAX_ANSWER_MIB * 2 ** 20, tooLarge));
}

async function encodeBody(
  { body, form, upload }: RequestSpec,
  values: Values,
): Promise<{ type?: string; body?: Buffer }> {
  if (upload) {
    const data = new FormData();
    for (const [name, value] of Object.entries(fillEach(form, values))) data.set(name, value);
    data.set(
      upload.field,
      new Blob([fileOf(fillText(upload.content, values), upload.format)], { type: upload.type }),
      fillText(upload.filename, values),
    );
    const encoded = new Response(data);
    return { type: encoded.headers.get("content-type") ?? undefined, body: Buffer.from(await encoded.arrayBuffer()) };
  }
  if (form)
    return {
      type: "application/x-www-form-urlencoded",
      body: Buffer.from(String(new URLSearchParams(fillEach(form, values)))),
    };
  if (typeof body === "string") return { type: "text/plain; charset=utf-8", body: Buffer.from(fillText(body, values)) };
  return body === undefined
    ? {}
    : { type: "application/json", body: Buffer.from(JSON.stringify(fillJson(body, values))) };
}
