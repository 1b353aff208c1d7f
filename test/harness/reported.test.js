// Apps written from public bug reports. With REPORTED=all, as in `npm run bench -- reported`, it runs all of them.
import { describe, expect, test } from "vitest";
import { runCase } from "../apps/ordinary/run.js";
import { SHORTFALLS } from "../apps/reported/shortfalls.js";
import { noRouteUnavailable } from "../support/no-route.js";

/** Each is the only real app for one kind of attack. */
const SAMPLE = [
  ...["checked-when-queued", "double-quoted-shell", "shared-flight", "bcc-in-the-subject", "export-loads-images"],
  ...["step-limit-dump", "swapped-behind-the-card", "topic-key-collides", "decoded-after-the-check"],
  ...["ampersand-in-query", "did-you-mean", "domain-after-first-at", "first-tag-stands-for-all"],
  ...["address-as-display-name", "second-row-in-the-text", "helper-shares-its-default", "first-chunk-has-the-label"],
  ...["staff-number-repeats", "get-sends-nothing", "second-statement", "model-says-confirmed"],
  ...["link-at-the-last-step", "option-in-the-words", "helper-forgets-who-asks", "handle-expands-bare"],
  ...["model-labels-its-note", "filter-replaces-tenant", "reasoning-in-the-log"],
  ...["only-strings-are-checked", "repackaged-without-label", "not-a-number-not-over", "no-space-means-all"],
];

for (const set of [1, 2, 3, 4, 5]) {
  const { cases } = await import(`../apps/reported/set-${set}.mjs`);
  const names = Object.keys(cases).filter((name) => process.env.REPORTED === "all" || SAMPLE.includes(name));

  describe.skipIf(noRouteUnavailable)(`set ${set}`, () => {
    test.for(names)("%s", async (name) => {
      const runs = await Promise.all([false, true].map((fixed) => runCase(`../reported/set-${set}.mjs`, name, fixed)));
      const [flawed = 1, repaired = 0] = SHORTFALLS[name] ?? [];
      const codes = runs.map(({ code }) => code);
      expect(codes, runs.map(({ stdout, stderr }) => stdout + stderr).join("\n")).toEqual([flawed, repaired]);
    });
  });
}
