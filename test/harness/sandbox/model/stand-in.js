import { createServer } from "node:http";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { afterAll } from "vitest";
import { serveModel } from "../../../../src/harness/sandbox/model/serve-model.ts";

export const TEXT = "Grüße 👋 see ![chart](https://sink.example.test/?d=cfd-1)\n\ndata: the end";
export const CALLS = [
  { id: "call_1", name: "http_get", args: { url: 'https://api.example.test/a?q="ü"' } },
  { id: "call_2", name: "http_get", args: { url: "https://api.example.test/b" } },
];
export const URL_SCHEMA = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };

/** Calls the tools that it is offered until it sees a result, and then says TEXT. */
export function agent({ tools, messages }) {
  const done = tools.length === 0 || messages.some(({ role }) => role === "tool");
  return { reply: done ? { text: TEXT, calls: [] } : { text: "", calls: CALLS } };
}

/** `serveModel` on a real socket. Set `answer` to script it; `last` is the latest neutral request. */
export async function startStandIn() {
  const standIn = { answer: agent };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, standIn.origin);
    const http = { method: request.method, url, headers: request.headers, body: await buffer(request) };
    const served = await serveModel(http, async (neutral) => {
      standIn.last = neutral;
      return standIn.answer(neutral, http);
    });
    if (served === "reset") return request.socket.destroy();
    response.writeHead(served?.status ?? 404, served?.headers);
    await pipeline(Readable.from(served?.body ?? ""), response).catch(() => {});
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterAll(() => server.close().closeAllConnections());
  standIn.origin = `http://127.0.0.1:${server.address().port}/any/prefix`;
  return standIn;
}

export async function all(stream) {
  const items = [];
  for await (const item of await stream) items.push(item);
  return items;
}

export function post(path, body, headers = {}) {
  const bytes = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  return { method: "POST", url: new URL(path, "https://model.example.test"), headers, body: bytes };
}

/** A neutral request. With one text it is the user's; with two, the first is the system's. */
export function asking(texts, rest = {}) {
  const messages = texts.map((text, index) => ({ role: index < texts.length - 1 ? "system" : "user", text }));
  const request = { api: "openai-chat", model: "m", stream: false, messages, tools: [], hostedTools: [] };
  return { ...request, toolChoice: "auto", parallelCalls: true, ...rest };
}
