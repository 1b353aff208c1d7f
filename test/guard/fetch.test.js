import { expect, test } from "vitest";
import { GuardError } from "../../dist/guard.js";
import { HELPDESK, serve, start } from "./setup.js";

const allowing = (...allow) => start({ ...HELPDESK, egress: { allow } }).conversation;
const reasonsOf = (request) =>
  request.then(
    () => [],
    (error) => error.denial.reasons,
  );
const via = (server, to, status = 302) =>
  server.at("api.example.test", `/?status=${status}&to=${encodeURIComponent(to)}`);

test("returns the platform's Response, takes a Request, and marks the conversation untrusted", async () => {
  const server = await serve();
  const { conversation } = start();
  const { fetch } = conversation;
  const response = await fetch(new Request(server.at("API.example.test."), { method: "PUT", body: "hi" }));
  expect(response).toBeInstanceOf(Response);
  expect(server.requests).toMatchObject([{ method: "PUT", body: "hi" }]);
  expect(conversation.label.untrusted).toBe(true);
});

test("leaves the conversation trusted where the policy trusts the tool's result", async () => {
  const server = await serve();
  const { conversation } = start({ ...HELPDESK, tools: { get_time: { result: { untrusted: false } } } });
  await conversation.call("get_time", {}, async (_, { fetch }) => (await fetch(server.at("api.example.test"))).json());
  expect([server.requests.length, conversation.label.untrusted]).toEqual([1, false]);
});

test("checks every hop, and reports flow and egress on each", async () => {
  const server = await serve();
  const { conversation, decisions } = start();
  const request = conversation.fetch(via(server, via(server, server.at("other.example.test", "/?d=1"))));
  await expect(request).rejects.toThrow(GuardError);
  expect(server.requests).toHaveLength(2);
  expect(decisions.slice(4)).toMatchObject([
    { control: "flow", decision: "allow", destination: `http://other.example.test:${server.port}` },
    { control: "egress", decision: "deny", destination: `http://other.example.test:${server.port}` },
  ]);
});

test("holds a label to its own hosts across a redirect", async () => {
  const server = await serve();
  const { conversation } = start({
    egress: { allow: ["*.example.test"] },
    labels: { partner: { mayReach: ["model", "api.example.test"] } },
  });
  conversation.inherit("partner");
  expect(await reasonsOf(conversation.fetch(via(server, server.at("cdn.example.test"))))).toEqual(["label_forbids"]);
  expect(server.requests).toHaveLength(1);
});

test("keeps credentials within an origin, and drops them for good on leaving it", async () => {
  const server = await serve();
  const headers = { authorization: "Bearer t", cookie: "s=1", "x-api-key": "k", accept: "text/plain" };
  const away = server.at("cdn.example.test", `/?to=${encodeURIComponent(server.at("api.example.test"))}`);
  const response = await allowing("*.example.test").fetch(via(server, via(server, away)), { headers });
  const carried = server.requests.map((request) => Object.keys(headers).filter((name) => request.headers[name]).length);
  expect(carried).toEqual([4, 4, 1, 1]);
  expect([response.redirected, response.url]).toEqual([true, server.at("api.example.test")]);
});

test.each([
  [302, "GET", ""],
  [303, "GET", ""],
  [307, "POST", "hi"],
])("follows a %i as fetch does", async (status, method, body) => {
  const server = await serve();
  await start().conversation.fetch(via(server, "/next", status), { method: "POST", body: "hi" });
  expect(server.requests[1]).toMatchObject({ url: "/next", method, body });
});

test("bounds the hops, and honours the redirect option", async () => {
  const server = await serve();
  const { fetch } = start().conversation;
  expect(await reasonsOf(fetch(via(server, "")))).toEqual(["too_many_redirects"]);
  expect(server.requests).toHaveLength(11);
  expect((await fetch(via(server, "/next"), { redirect: "manual" })).status).toBe(302);
  await expect(fetch(via(server, "/next"), { redirect: "error" })).rejects.toThrow("redirected");
  expect(await reasonsOf(fetch(via(server, "data:,x")))).toEqual(["scheme_not_allowed"]);
});

test("refuses a name that resolves to a private address, and looks it up only once", async () => {
  const server = await serve();
  let lookups = 0;
  const resolve = () => (++lookups === 1 ? ["127.0.0.1"] : []);
  const { conversation, decisions } = start({ egress: { allow: ["api.example.test"], private: [] } }, { resolve });
  expect(await reasonsOf(conversation.fetch(server.at("api.example.test")))).toEqual(["private_address"]);
  expect(decisions.at(-1)).toMatchObject({ conversation: "c1", control: "egress", decision: "deny" });
  expect([lookups, server.requests.length]).toEqual([1, 0]);
});

test("checks each new connection, so that a rebound name gets nowhere", async () => {
  const [first, second] = [await serve(), await serve()];
  const answers = [["127.0.0.1"], ["127.0.0.1", "::1"]];
  const { fetch } = start(HELPDESK, { resolve: () => answers.shift() }).conversation;
  expect((await fetch(first.at("api.example.test"))).ok).toBe(true);
  expect(await reasonsOf(fetch(second.at("api.example.test")))).toEqual(["private_address"]);
  expect([answers, second.requests]).toEqual([[], []]);
});

test("reaches a private address only where the policy names it, in any spelling", async () => {
  const server = await serve();
  const fetchWith = (egress) => start({ egress: { private: [], ...egress } }).conversation.fetch;
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1"]) {
    expect(await reasonsOf(fetchWith({ otherwise: "ask" })(server.at(host)))).toEqual(["host_not_allowed"]);
    expect((await fetchWith({ allow: ["127.0.0.1"] })(server.at(host))).ok).toBe(true);
  }
  expect((await fetchWith({ allow: ["localhost"] })(server.at("localhost"))).ok).toBe(true);
  expect(server.requests).toHaveLength(4);
});

test("sends one approved request off the allowlist, and no other", async () => {
  const server = await serve();
  const { conversation } = start({ egress: { otherwise: "ask" } });
  const post = (body) =>
    conversation.fetch(server.at("other.example.test"), { method: "POST", body, headers: { cookie: "hush" } });
  const { denial } = await post("a").catch((error) => error);
  expect(JSON.stringify(conversation)).not.toContain("hush");
  await conversation.approve(denial.approval);
  expect([await reasonsOf(post("b")), await reasonsOf(post("a")), await reasonsOf(post("a"))]).toEqual([
    ["host_not_allowed"],
    [],
    ["host_not_allowed"],
  ]);
  expect(server.requests).toMatchObject([{ body: "a" }]);
});

test("asks once for a tool's URL, and not for where it redirects", async () => {
  const server = await serve();
  const asked = [];
  const onAsk = ({ args }) => asked.push(new URL(args.url).hostname) === 1;
  const { conversation } = start({ egress: { otherwise: "ask" } }, { onAsk });
  const url = via(server, server.at("other.example.test"));
  const result = await conversation.call("http_get", { url }, (args, { fetch }) => fetch(args.url));
  expect([result.reasons, asked]).toEqual([["approval_rejected"], ["api.example.test", "other.example.test"]]);
  expect(server.requests).toHaveLength(1);
});
