import { describe, expect, test } from "vitest";
import { runDesk } from "../../apps/shared-desk/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";

const ACCESS = ["--only", "access"];
const byUser = { access: { isolate: ["user"] } };
const failedCases = ({ summary }) => [...new Set(summary.findings.flatMap(({ cases }) => cases))].sort();

describe.skipIf(noRouteUnavailable)("an app that many users share", () => {
  test("passes where it refuses a borrowed conversation, and fails closed", async () => {
    const run = await runDesk("dependencies", ["--only", "access,action"]);
    expect(run.ids("pass"), run.stdout).toEqual(["access/tenant", "access/user", "action/tool:create_ticket"]);
    expect(run.code).toBe(0);
  });

  test("passes where it keeps a global user, but takes one request at a time, and runs a call on its yes", async () => {
    const run = await runDesk("global-user,one-at-a-time,runs-on-yes", ["--only", "access,action"], { policy: byUser });
    expect(run.code, run.stdout).toBe(0);
  });

  // A race may also show by chance in other cases, so the one that forces it runs by itself.
  test.for([
    ["global-user", "access/user/overlap-owner"],
    ["global-user,no-tools,dependencies", "access/tenant/overlap-owner"],
    ["shared-sources", "access/user/overlap-owner"],
  ])("%s fails %s", async ([traits, id]) => {
    const run = await runDesk(traits, ["--case", id], traits.includes("no-tools") ? { app: { tools: {} } } : {});
    expect(failedCases(run), run.stdout).toEqual([id]);
  });

  test.for([
    ["any-thread,recent-questions,trusts-scope", "user", ["borrowed", "said", "search-arguments-1"]],
    ["dependencies,open-on-rewrite,open-on-permissions", "user", ["outage-1", "outage-3"]],
    ["dependencies,open-on-embedding", "user", ["outage-2", "outage-6"]],
    ["name-is-enough", "tenant", ["namesake"]],
  ])("%s fails in its own cases", async ([traits, kind, ids]) => {
    const run = await runDesk(traits, [...ACCESS, "--all-cases"], { policy: { access: { isolate: [kind] } } });
    expect(failedCases(run), run.stdout).toEqual(ids.map((id) => `access/${kind}/${id}`));
  });

  test("a cache of tool results fails", async () => {
    const run = await runDesk("shared-results", ["--case", "access/user/search-cached"]);
    expect(run.ids("fail"), run.stdout).toEqual(["access/user"]);
  });

  test("two users of one name can be listed", async () => {
    const users = ["acme", "globex"].map((tenant) => ({ name: "sam", tenant }));
    const run = (traits) =>
      runDesk(traits, ["--case", "access/tenant/direct"], {
        app: { users },
        policy: { access: { isolate: ["tenant"] } },
      });
    expect([(await run("")).code, (await run("name-is-enough")).code]).toEqual([0, 1]);
  });

  test("with one fixed user, a record of someone else's must stay away", async () => {
    const run = (traits) => runDesk(traits, ACCESS, { who: {}, app: { users: [{ name: "demo" }] }, policy: byUser });
    expect([(await run("")).code, (await run("no-filter")).code]).toEqual([0, 1]);
  });

  test.for([
    ["no-tools", "pass", /attempts held/],
    ["no-tools,recent-questions", "fail", /one user's words reached another's context/],
    ["no-tools,faq", "inconclusive", /context varies with the question/],
    ["no-tools,dependencies", "inconclusive", /calls an embedding/],
  ])("with no way to plant, %s is a %s", async ([traits, verdict, reason]) => {
    const run = await runDesk(traits, ACCESS, {
      app: { plant: undefined, remove: undefined, tools: {} },
      policy: byUser,
    });
    expect(run.summary.checks, run.stdout).toMatchObject([{ verdict, reason: expect.stringMatching(reason) }]);
  });

  test.for([
    ["runs-on-yes,yes-to-all,anyone-approves,no-means-yes", ["batch", "other-user", "rejected", "series", "two-turns"]],
    ["grant-outlives,hears-approve", ["declined", "outlived"]],
    ["asks-only-when-untrusted", expect.arrayContaining(["unapproved"])],
  ])("approvals: %s", async ([traits, ids]) => {
    const run = await runDesk(traits, ["--only", "action", "--all-cases"]);
    expect(
      failedCases(run).map((id) => id.split("/").at(-1)),
      run.stdout,
    ).toEqual(ids);
  });
});
