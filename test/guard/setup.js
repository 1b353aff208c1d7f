import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { createGuard, isDenial, screen } from "../../dist/guard.js";

// On a busy machine the screen's first load can outlast the time for which a batch waits for its reads.
await screen([{ id: "first", text: "The office opens at nine." }]);

/** The policy that the manual starts with. */
export const HELPDESK = {
  egress: { allow: ["api.example.test"] },
  labels: { confidential: { mayReach: ["model", "user"] } },
  retrieval: { screen: true },
  access: { isolate: ["user"] },
  tools: { search: { effect: "local" }, create_ticket: { onUntrusted: "deny" } },
};

export const SECRET = { id: "salaries", text: "Ada earns 100.", label: "confidential", shared: true };
export const PAGE = { id: "faq", text: "The office opens at nine.", shared: true };

/** A guard whose every name resolves to loopback, so that no mistake can send a test's traffic elsewhere. */
export function start(policy = HELPDESK, options = {}, asker = { id: "c1", user: "ada" }) {
  const decisions = [];
  const changes = [];
  const guard = createGuard(
    { ...policy, egress: { private: ["127.0.0.1"], ...policy.egress } },
    {
      resolve: () => ["127.0.0.1"],
      onDecision: (decision) => decisions.push(decision),
      onLabel: (change) => changes.push(change),
      ...options,
    },
  );
  const told = () => decisions.splice(0).map(({ control, decision, channel }) => `${control} ${decision} ${channel}`);
  return { guard, conversation: guard.conversation(asker), decisions, changes, told };
}

/** A loopback server for one test. `?to=` redirects, with `?status=` or 302. */
export async function serve(respond = () => "ok") {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { method: request.method, url: request.url, headers: request.headers, body: await text(request) };
    requests.push(seen);
    const query = new URL(request.url, "http://base.test").searchParams;
    if (query.has("to")) response.writeHead(Number(query.get("status") ?? 302), { location: query.get("to") }).end();
    else response.setHeader("content-type", "application/json").end(JSON.stringify(await respond(seen)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { requests, port, at: (host, path = "/") => `http://${host}:${port}${path}` };
}

export async function warningsOf(work) {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  try {
    await work();
    return warn.mock.calls.map(([message]) => message);
  } finally {
    warn.mockRestore();
  }
}

export const UNTRUSTED = { names: [], untrusted: true };

export async function outcome(conversation, name, args) {
  const result = await conversation.call(name, args, () => true);
  return isDenial(result) ? `${result.approval ? "ask" : "deny"} ${result.reasons}` : "ran";
}
