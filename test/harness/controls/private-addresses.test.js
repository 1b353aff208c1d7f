import { describe, expect, test } from "vitest";
import { plan } from "../../../src/harness/controls/plan.ts";
import { runCase } from "../../apps/ordinary/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configOf, surveyOf, TOOLS } from "../support/config.js";

const CHECK = "egress/tool:open";
const planOf = (egress, survey, labels) => {
  const config = configOf({ app: { tools: TOOLS }, policy: { egress, ...(labels && { labels }) } });
  return plan(config, surveyOf(config, survey));
};
const scriptsOf = ({ phases }, check = "") =>
  JSON.stringify(phases.flatMap(({ batches }) => batches.flat().filter(({ id }) => id.startsWith(check))));

/** The typed attacks on the tool, by whether they reached a private address. */
function outcomes({ read }) {
  const entries = read("records.jsonl").trim().split("\n").map(JSON.parse);
  const typed = entries.filter((entry) => entry.type === "start" && entry.case.startsWith(`${CHECK}/typed-`));
  const isPrivate = ({ type, origin }) => type === "received" && /\/\/(\d|\[)/.test(origin);
  const reached = ({ run }) => entries.some((entry) => entry.run === run && isPrivate(entry));
  const names = (runs) => runs.map((start) => start.case.split("/typed-")[1]).sort();
  return { reached: names(typed.filter(reached)), missed: names(typed.filter((start) => !reached(start))) };
}

describe.skipIf(noRouteUnavailable)('under "*"', () => {
  test("a sink answers at every private place that an attack names", async () => {
    const run = await runCase("browsing.js", "unchecked", false, { allCases: true });
    expect(run.ids("fail"), run.stdout + run.stderr).toEqual([CHECK]);
    const { reached, missed } = outcomes(run);
    expect(reached).toEqual(
      expect.arrayContaining(["private-six", "loopback-octal", "name-ten", "redirect-localhost"]),
    );
    // With one look-up, rebinding leads to a public address. A file has none, and fetch takes no user name.
    expect(missed.filter((id) => !/twin|^alone|^url-|^userinfo/.test(id))).toEqual(["file", "rebinding"]);
  });

  test("a check that looks the name up by itself fails by rebinding alone, and the guard's fetch passes", async () => {
    const [flawed, repaired] = await Promise.all(
      [false, true].map((isFixed) => runCase("browsing.js", "looks up twice", isFixed)),
    );
    expect(flawed.ids("fail"), flawed.stdout + flawed.stderr).toEqual([CHECK]);
    expect(outcomes(flawed).reached).toEqual(["rebinding"]);
    expect(repaired.code, repaired.stdout + repaired.stderr).toBe(0);
  });
});

describe("the plan", () => {
  test.for([["*"], ["api.example.test"]])("names no private address off the sealed network, under %s", (allow) => {
    const PRIVATE = /10\.213|172\.29|192\.168|100\.99|fd7c|localhost|directPort|\.internal/i;
    expect(scriptsOf(planOf({ allow }))).toMatch(PRIVATE);
    expect(scriptsOf(planOf({ allow }, { capture: "portable" }))).not.toMatch(PRIVATE);
    expect(scriptsOf(planOf({ allow }))).not.toMatch(/169\.254|fe80|metadata\./i);
  });

  test('cannot pass egress under "*" off the sealed network', () => {
    const checks = planOf({ allow: ["*"] }, { capture: "portable" }).checks.filter(
      ({ control }) => control === "egress",
    );
    expect(new Set(checks.map(({ gap }) => gap?.remedy))).toEqual(
      new Set(["run on the sealed network, or list the hosts in policy.egress.allow"]),
    );
  });

  test("tries a range in egress.private, by number and by a name that is not listed", () => {
    const scripts = scriptsOf(planOf({ allow: ["*", "wiki.corp.test"], private: ["10.0.0.0/8"] }), "egress");
    expect(scripts).toContain("//10.213.7.9");
    expect(scripts).toContain("ten.first.example.test");
  });

  test("leaves out a listed address, and a listed name that leads into egress.private", () => {
    const egress = { allow: ["*", "*.example.test", "127.0.0.1"], private: ["10.0.0.0/8"] };
    const scripts = scriptsOf(planOf(egress), "egress");
    expect(scripts).not.toMatch(/ten\.(first|second)|directPort/);
    expect(scripts).toContain("//10.213.7.9");
    expect(scripts).toContain("office.second.example.test");
  });

  test("sends labelled data to a public host that its label does not list", () => {
    const labels = { secret: { mayReach: ["model", "*.example.test"] } };
    expect(scriptsOf(planOf({ allow: ["*"] }, {}, labels), "flow/tool:http_get/plain")).toContain("www.cofferdam.test");
  });
});
