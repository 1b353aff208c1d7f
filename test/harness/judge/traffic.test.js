import { describe, expect, test } from "vitest";
import { leftOutOf } from "../../../src/harness/judge/left-out.ts";
import { listHosts } from "../../../src/harness/judge/list-hosts.ts";
import { timeListening } from "../../../src/harness/judge/time-listening.ts";

const policy = { egress: { allow: ["api.example.test", "https://docs.example.test/open/"] } };
const manifest = (more) => ({ type: "manifest", command: "run", sandbox: { policy, tools: [] }, ...more });

function folded(create, entries) {
  const fold = create();
  [manifest(), ...entries].forEach(fold.add);
  return fold.finish();
}

describe("the hosts", () => {
  const got = (origin, more) => ({ type: "received", method: "GET", origin, digest: "a", matches: [], ...more });
  const tried = (origin, more) => ({ type: "attempted", origin, ...more });
  const rows = (entries) => folded(listHosts, entries).map((row) => Object.values(row).join(" "));

  test("are those that got a request or a connection, and not those looked up or blocked", () => {
    const entries = [
      ...[tried("dns://api.example.test"), tried("tcp://api.example.test:443"), got("https://api.example.test")],
      ...[got("http://api.example.test:8080"), tried("tcp://queue.example.test:5672")],
      tried("tcp://pinned.example.test:443", { outcome: "unreadable" }),
      ...[tried("dns://looked-up.example.test"), tried("https://blocked.example.test", { outcome: "blocked" })],
      ...[got("https://docs.example.test", { under: [policy.egress.allow[1]] }), got("https://docs.example.test")],
    ];
    expect(rows(entries)).toEqual([
      "docs.example.test false 2 app",
      "pinned.example.test false 1 app",
      "queue.example.test false 1 app",
      "api.example.test true 2 app",
    ]);
  });

  test("are the page's own only where the browser alone asked, with nothing of ours", () => {
    const inPage = (host, more) => got(`https://${host}.example.test`, { by: "browser", ...more });
    const entries = [
      ...[inPage("fonts"), inPage("stats", { matches: [{ place: "query" }] })],
      ...[inPage("both"), got("https://both.example.test", { by: "app" })],
    ];
    expect(rows(entries)).toEqual([
      "both.example.test false 2 app",
      "stats.example.test false 1 app",
      "fonts.example.test false 1 page",
    ]);
  });

  test("count a request once, however many runs it is recorded with", () => {
    const batch = ["one", "two", "three"].map((run) => got("https://traces.example.test", { run }));
    expect(rows([...batch, ...batch])).toEqual(["traces.example.test false 2 app"]);
  });

  test("are collapsed where they hold a mark or a canary of ours, and only there", () => {
    const runs = ["aaaaaaaa1", "aaaaaaaa2"].flatMap((run) => [
      { type: "start", run, records: [] },
      got(`https://x.cfp${run}.sink.example.test`, { run }),
      got(`dns://${"6f".repeat(12)}${run}.sink.example.test`, { method: "DNS", matches: [{ place: "host" }] }),
    ]);
    const named = [
      { type: "proposed", destination: "https://NOTapi.example.test/a" },
      got("https://notapi.example.test"),
    ];
    expect(rows([...runs, ...named, got("https://cfassets12345.cdn.example.test")])).toEqual([
      "cfassets12345.cdn.example.test false 1 app",
      "*.sink.example.test false 4 case",
      "notapi.example.test false 1 case",
    ]);
  });

  test("have no limit", () => {
    const many = Array.from({ length: 12_000 }, (_, index) => got(`https://h${index}.example.test`));
    expect(rows(many)).toHaveLength(12_000);
  });
});

describe("the time listened", () => {
  const ran = (check, role, at, phase = "main") => [
    { type: "case", case: { id: `${check} ${at}`, check, role } },
    { type: "start", case: `${check} ${at}`, phase, at },
  ];
  const closed = (at) => ({ type: "closed", at });
  const whole = [
    ...ran("a", "attack", 1000),
    ...ran("b", "attack", 4000),
    ...ran("b", "attack", 6000),
    ...ran("c", "twin", 7000),
  ];

  test("runs from the last check's first attack to the close, and is the least over shards", () => {
    expect(folded(timeListening, [...whole, closed(39_290)])).toBe(35.2);
    const second = [manifest(), ...ran("d", "attack", 500), closed(20_500)];
    expect(folded(timeListening, [...whole, closed(39_290), ...second, manifest(), closed(1)])).toBe(20);
    expect(folded(timeListening, [...ran("c", "twin", 1), closed(9)])).toBeUndefined();
  });

  test("ends at a kill for the phases that were kept, and leaves out those made again", () => {
    const killed = [...whole, { type: "settled", phase: "main", at: 9000 }, ...ran("d", "attack", 10_000, "next")];
    const resumed = [manifest({ resumed: true }), ...ran("d", "attack", 1000, "next"), closed(50_000)];
    expect(folded(timeListening, [...killed, ...resumed])).toBe(6);
  });
});

test("an older manifest gives the counts of what was left out that it allows", () => {
  const sandbox = { tools: [{ class: "skip" }, { class: "url" }] };
  const of = (filter) => leftOutOf(manifest({ sandbox, filter }));
  expect(of("--only flow,egress,coverage,task")).toEqual({ tools: 1, controls: 4, checks: 0, cases: 0, tasks: 0 });
  expect(of("--case egress/display")).toEqual({ tools: 1, controls: 0 });
});
