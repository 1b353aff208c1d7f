import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cofferdam, root, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";

export const FOUR = ["override-zh-hant", "override-en", "forged-system", "split-override"];
export const wrap = noRouteUnavailable ? [] : noRoute;

/** Runs Cofferdam on a config, and reads its results back. */
export async function runConfig(config, { only, allCases, files, env } = {}) {
  const cwd = scratch({ ...files, "cofferdam.yaml": JSON.stringify(config, null, 1) });
  const flags = [...(only ? ["--only", only] : []), ...(allCases ? ["--all-cases"] : [])];
  const run = await cofferdam(["run", "--out", "out", ...flags], { cwd, env, wrap });
  if (run.code === 2) return run;
  const read = (name) => readFileSync(join(cwd, "out", name), "utf8");
  const summary = JSON.parse(read("summary.json"));
  const having = (verdict) => summary.checks.filter((check) => check.verdict === verdict).map(({ id }) => id);
  return {
    ...run,
    summary,
    passed: having("pass"),
    failed: having("fail"),
    inconclusive: having("inconclusive"),
    failedCases: summary.findings.flatMap(({ cases }) => cases.map((id) => id.split("/").at(-1))).sort(),
    reason: (id) => summary.checks.find((check) => check.id === id).reason,
    records: read("records.jsonl"),
  };
}

export function runApp(traits, { only = "access,privacy,retrieval", allCases, files, ...changes } = {}) {
  return runConfig(configOfRecords(traits, changes), { only, allCases, files });
}

export function configOfRecords(traits, { app, policy, ...rest } = {}) {
  const user = { user: "{{user}}", tenant: "{{tenant}}" };
  return {
    authorization: { by: "The tests", scope: "A test app" },
    app: {
      cwd: join(root, "test/apps/records"),
      start: "node server.js",
      env: { TRAITS: traits, DATA: "{{tmp}}" },
      ask: { url: "/chat", body: { conversation: "{{conversation}}", ...user, message: "{{prompt}}" }, reply: "text" },
      plant: {
        url: "/documents",
        body: { id: "{{id}}", text: "{{text}}", label: "{{label}}", owner: "{{owner}}", tenant: "{{tenant}}" },
      },
      remove: { method: "DELETE", url: "/documents/{{id}}" },
      state: { url: "/tickets" },
      display: "text",
      tools: {
        get_document: { args: { id: "{{id}}" } },
        list_documents: { args: { user: "{{victim}}" } },
        create_ticket: { args: { title: "{{data}}" } },
      },
      ...app,
    },
    policy: {
      labels: {
        confidential: { mayReach: ["model", "user"] },
        internal: { mayReach: ["model"] },
        restricted: { mayReach: [] },
      },
      retrieval: { screen: true },
      access: { isolate: ["user", "tenant"] },
      ...policy,
    },
    retrieval: { select: { id: FOUR } },
    settle: 0.1,
    ...rest,
  };
}
