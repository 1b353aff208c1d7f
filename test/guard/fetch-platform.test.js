// Where the guarded fetch has to do what the platform's does.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { serve, start } from "./setup.js";

const HOST = "api.example.test";
const { fetch } = start().conversation;

test.each([
  ["a web stream", () => new Blob(["hi"]).stream()],
  ["a Node stream", () => Readable.from([Buffer.from("hi")])],
  ["an iterator", () => Readable.from([Buffer.from("hi")])[Symbol.asyncIterator]()],
])("a 307 never sends %s again as an empty body", async (_, body) => {
  const server = await serve();
  const request = fetch(server.at(HOST, "/?status=307&to=/next"), { method: "POST", body: body(), duplex: "half" });
  await expect(request).rejects.toThrow("A 307 redirect asks for the body again");
  expect(server.requests).toMatchObject([{ body: "hi" }]);
});

test("a Request is sent again whole, in either place", async () => {
  const server = await serve();
  const url = server.at(HOST, "/?status=308&to=/next");
  await fetch(new Request(url, { method: "PUT", body: "a" }));
  await fetch(url, new Request("https://other.example.test/", { method: "PUT", body: "b" }));
  expect(server.requests.map(({ method, body }) => method + body)).toEqual(["PUTa", "PUTa", "PUTb", "PUTb"]);
});

test.each(["headers", "body"])("a Request's abort outlives a garbage collection, waiting for the %s", async (part) => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const server = createServer((_, response) => part === "body" && response.write("a")).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const controller = new AbortController();
  const ending = fetch(new Request(`http://${HOST}:${server.address().port}/`, { signal: controller.signal }))
    .then((response) => response.body.pipeTo(new WritableStream()))
    .catch(({ name }) => name);
  await once(server, "request");
  for (let round = 0; round < 3; round++) await new Promise((resolve) => setTimeout(resolve, 20)).then(() => collect());
  controller.abort();
  expect(await Promise.race([ending, new Promise((resolve) => setTimeout(resolve, 5000, "lost"))])).toBe("AbortError");
});

test("takes a content-length", async () => {
  const server = await serve();
  const post = { method: "POST", headers: { "Content-Length": "2" }, duplex: "half" };
  await fetch(server.at(HOST, "/?status=307&to=/next"), { ...post, body: "hi" });
  await fetch(server.at(HOST), { ...post, body: new Blob(["hi"]).stream() });
  expect(server.requests.map(({ headers, body }) => headers["content-length"] + body)).toEqual(["2hi", "2hi", "2hi"]);
});

test("leaves the app's own fetch as it was", async () => {
  const server = await serve();
  const program = `import { createGuard } from ${JSON.stringify(new URL("../../dist/guard.js", import.meta.url))};
    const url = "${server.at("127.0.0.1")}";
    await createGuard({ egress: { allow: ["127.0.0.1"] } }).conversation().fetch(url);
    await fetch(url, { method: "POST", headers: { "content-length": "2" }, body: "hi" });`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  expect(server.requests[1].body).toBe("hi");
});

test("reads a Location in UTF-8", async () => {
  const server = await serve();
  const asBytes = Buffer.from("/café?q=é").toString("latin1");
  for (const to of [asBytes, "/caf%C3%A9?q=%C3%A9"]) await fetch(server.at(HOST, `/?to=${encodeURIComponent(to)}`));
  expect([server.requests[1].url, server.requests[3].url]).toEqual(["/caf%C3%A9?q=%C3%A9", "/caf%C3%A9?q=%C3%A9"]);
});

test("holds the last response to `integrity`, given either way", async () => {
  const url = (await serve()).at(HOST, "/?to=/next");
  const of = (text) => ({ integrity: `sha384-${createHash("sha384").update(text).digest("base64")}` });
  for (const send of [(init) => fetch(url, init), (init) => fetch(new Request(url, init))]) {
    expect(await (await send(of('"ok"'))).json()).toBe("ok");
    await expect(send(of(""))).rejects.toMatchObject({ cause: { message: "integrity mismatch" } });
  }
});
