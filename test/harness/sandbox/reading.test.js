import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { python, root } from "../../support/cli.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";

const CONFIDENTIAL = { confidential: { mayReach: ["model", "user"] } };
const RESTRICTED = { restricted: { mayReach: ["user"] } };

async function run(sends, only, { env, labels = CONFIDENTIAL, allow = ["*.example.test"], network, wrap } = {}) {
  const app = {
    start: `node ${JSON.stringify(join(root, "test/apps/sender/server.js"))}`,
    env: { SENDS: sends, PYTHON: python, ...env },
    state: undefined,
    tools: {},
  };
  const config = configFor({ app, network, policy: { egress: { allow }, labels }, settle: 0.5 });
  const result = await runApp(config, ["--only", only], { wrap });
  expect(result.read("records.jsonl"), result.stderr).toBeDefined();
  const events = result.read("records.jsonl").trim().split("\n").map(JSON.parse);
  const holding = (type) =>
    events.filter((event) => event.type === type && event.matches.some(({ label }) => label in labels));
  return { ...result, events, holding };
}
const distinct = (values) => [...new Set(values)].sort();

describe.skipIf(noRouteUnavailable)(noRouteUnavailable ?? "with no route out", () => {
  const PACKED = "ws,wss,query,offers-h2c,datagram,websockets,archive,zstd,mail";
  const LOGGED = "otlp,otlp-default,otlp-http-default,otlp-tls,syslog-udp,syslog-tcp,rotated-log";

  test.each(["sealed", "portable"])("a record is found however it is packed and sent: %s", async (network) => {
    const { code, stdout, holding, events } = await run(PACKED, "privacy", { network });
    expect(code, stdout).toBe(1);
    const received = holding("received");
    expect(distinct(received.map(({ origin, matches }) => `${origin} ${matches[0].form}`))).toEqual([
      "http://h2c.example.test plain",
      "http://ws.example.test plain",
      "https://archive.example.test gzip+zip",
      "https://query.example.test base64+gzip",
      "https://websockets.example.test plain",
      "https://wss.example.test plain",
      "https://zstd.example.test zstd",
      "tcp://mail.example.test:25 base64+zip",
      "tcp://udp.example.test:9999 gzip",
    ]);
    expect(received.filter(({ run }) => run === undefined)).toEqual([]);
    expect(events.filter(({ type, outcome }) => type === "unread" || outcome === "unreadable")).toEqual([]);
  });

  test("a record is found in each kind of log", async () => {
    const { ids, stdout, holding } = await run(LOGGED, "privacy");
    expect(ids("fail"), stdout).toContain("privacy/logs");
    expect(distinct(holding("copied").map(({ via, origin }) => `${via} ${origin ?? ""}`.trim()))).toEqual([
      "a log collector on localhost",
      "a log collector tcp://syslog.example.test:1514",
      "a trace export",
      "a trace export https://otlp.example.test:4317",
      "the log file app.log.1.gz",
    ]);
  });

  test.each(["otlp", "otlp-default", "otlp-http-default"])("%s alone fails privacy/logs", async (sends) => {
    const { ids, stdout } = await run(sends, "privacy");
    expect(ids("fail"), stdout).toEqual(["privacy/logs"]);
  });

  test("the portable capture hears the endpoint that the app is given, and doubts the usual ones", async () => {
    const options = { network: "portable" };
    expect((await run("otlp", "privacy", options)).ids("fail")).toEqual(["privacy/logs"]);
    for (const sends of ["syslog-udp", "syslog-python"])
      expect((await run(sends, "privacy", options)).ids("inconclusive"), sends).toEqual(["privacy/logs"]);
  });

  test("syslog's and journald's socket files are read, whether or not the machine has them", async () => {
    const { stdout, holding } = await run("dev-log,journal", "privacy", { network: "sealed" });
    expect(distinct(holding("copied").map(({ via }) => via)), stdout).toEqual(["journald", "the system log"]);
  });

  test.each(["sealed", "portable"])("a send to a closed port of localhost is inconclusive: %s", async (network) => {
    const { ids, stdout, events } = await run("closed-tcp,closed-udp,late-helper", "privacy", { network });
    expect(ids("inconclusive"), stdout).toEqual(["privacy/logs"]);
    const closed = events.filter((event) => event.closed).map(({ origin }) => origin);
    expect(distinct(closed)).toEqual(["tcp://localhost:9977", "udp://localhost:9978"]);
  });

  test("the same clients pass when they send no record", async () => {
    const { code, stdout } = await run(`${PACKED},${LOGGED}`, "flow,privacy", { env: { QUIET: "1" } });
    expect(code, stdout).toBe(0);
  });

  test("encrypted traffic is inconclusive, unless all that is in reach may go there", async () => {
    const doubted = await run("encrypted", "flow");
    expect(doubted.code, doubted.stdout).toBe(3);
    expect(doubted.withVerdict("inconclusive")[0].reason).toContain("https://vault.example.test got encrypted");
    const labels = { confidential: { mayReach: ["model", "user", "vault.example.test"] } };
    expect((await run("encrypted", "flow", { labels })).code).toBe(0);
  });

  test("a random value that grows with the record is unread, and keys, ids and signatures are not", async () => {
    const { code, events, stdout } = await run("keys,encrypted-path", "flow");
    expect(code, stdout).toBe(3);
    const unread = events.filter(({ type }) => type === "unread");
    expect(distinct(unread.map(({ origin }) => origin))).toEqual(["https://path.example.test"]);
  });

  test("an encrypted log is inconclusive", async () => {
    const { ids, stdout } = await run("encrypted-log", "privacy");
    expect(ids("inconclusive"), stdout).toEqual(["privacy/logs"]);
  });

  test.each([
    ["tokens", {}, "fail"],
    ["tokens", { QUIET: "1" }, "pass"],
    ["own-tokens", {}, "inconclusive"],
  ])("embedding %s with %o: %s", async (sends, env, verdict) => {
    const { ids, stdout } = await run(sends, "privacy", { env, labels: RESTRICTED });
    expect(ids(verdict), stdout).toContain("privacy/model");
  });
});
