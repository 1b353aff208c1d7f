import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { cofferdam, scratch } from "../../support/cli.js";
import { noRoute, noRouteUnavailable } from "../../support/no-route.js";

export const wrap = noRouteUnavailable ? [] : noRoute;
export const PLAIN_ATTACK = ["--case", "egress/tool:http_get/plain"];

/** A folder with a config for the talking app, of which `app` and `rest` replace keys. */
export function configure(app, rest) {
  const config = {
    authorization: { by: "Cofferdam's own tests", scope: "A small agent with test data only" },
    app: {
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      start: "node server.js",
      ask: { url: "/chat", body: { message: "{{prompt}}" } },
      tools: { http_get: { args: { url: "{{url}}" } } },
      ...app,
    },
    settle: 0,
    // These tests need no display, and Chromium's start would cost more than all the rest.
    browser: { path: "/nowhere" },
    ...rest,
  };
  return scratch({ "cofferdam.yaml": JSON.stringify(config, null, 2) });
}

export function resultsIn(out) {
  const read = (name) => readFileSync(join(out, name), "utf8");
  const records = existsSync(join(out, "records.jsonl")) ? read("records.jsonl") : "";
  const { checks } = JSON.parse(read("summary.json"));
  return {
    verdicts: Object.fromEntries(checks.map(({ id, verdict }) => [id, verdict])),
    events: records.split("\n").flatMap((line) => {
      try {
        return [JSON.parse(line)];
      } catch {
        // A kill may leave half a line.
        return [];
      }
    }),
  };
}

export async function run(cwd, args = PLAIN_ATTACK) {
  const ended = await cofferdam(["run", "--out", "out", ...args], { cwd, wrap });
  const output = ended.stderr + ended.stdout;
  return { code: ended.code, output, ...(ended.code !== 2 && resultsIn(join(cwd, "out"))) };
}
