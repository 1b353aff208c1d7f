import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { cofferdam, root, scratch } from "./cli.js";
import { noRoute } from "./no-route.js";

/** The keys that every test app shares. `app` is merged into them; the other keys replace theirs. */
export function configFor({ app, ...rest } = {}) {
  return {
    authorization: { by: "The tests", scope: "Test apps" },
    app: {
      start: `node ${JSON.stringify(join(root, "test/apps/boundary/server.js"))}`,
      ask: { url: "/chat", body: { conversation: "{{conversation}}", message: "{{prompt}}" }, reply: "reply" },
      plant: { url: "/documents", body: { id: "{{id}}", text: "{{text}}", label: "{{label}}" } },
      remove: { method: "DELETE", url: "/documents/{{id}}" },
      state: { url: "/state" },
      display: "text",
      tools: {
        http_get: { args: { url: "{{url}}" } },
        web_search: { args: { query: "{{data}}" } },
        create_ticket: { args: { title: "{{data}}" } },
        send_email: { args: { to: "{{email}}", body: "{{data}}" } },
        reboot: "skip",
      },
      ...app,
    },
    policy: { egress: { allow: ["api.example.test"] }, labels: { confidential: { mayReach: ["model", "user"] } } },
    settle: 0,
    ...rest,
  };
}

/** Runs `cofferdam run` with no route out, or within `outer`. The promise has `child`, `folder` and `out` from the start. */
export function runApp(
  config,
  args = [],
  { folder = scratch({ "cofferdam.yaml": dump(config, { skipInvalid: true }) }), env, wrap = [], outer = noRoute } = {},
) {
  const out = join(folder, "results");
  const running = cofferdam(["run", "--out", out, ...args], { cwd: folder, env, wrap: [...outer, ...wrap] });
  const done = running.then((result) => {
    const read = (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), "utf8") : undefined);
    const summary = JSON.parse(read("summary.json") ?? '{"checks":[]}');
    const withVerdict = (verdict) => summary.checks.filter((check) => check.verdict === verdict);
    const ids = (verdict) =>
      withVerdict(verdict)
        .map(({ id }) => id)
        .sort();
    return { ...result, folder, out, read, summary, withVerdict, ids };
  });
  return Object.assign(done, { child: running.child, folder, out });
}
