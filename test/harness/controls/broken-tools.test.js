// Runs one tool and one fault of every second app. With BROKEN_TOOLS=all, as in `npm run bench -- broken-tools`, it runs them all.
import { randomLcg } from "d3-random";
import { afterAll, describe, expect, test } from "vitest";
import { apps } from "../../apps/broken/apps.js";
import { FAULTS } from "../../apps/broken/breakable.js";
import { database } from "../../apps/broken/database.js";
import { runWith, toolsOf } from "../../apps/broken/run.js";
import { noRouteUnavailable } from "../../support/no-route.js";

const isSweep = process.env.BROKEN_TOOLS === "all";
const random = randomLcg(0.14);
const matrix = Object.entries(apps).flatMap(([name, app], index) => {
  const tools = toolsOf(app);
  if (isSweep) return tools.map((tool) => [name, tool, FAULTS]);
  if (index % 2 === 1) return [];
  return [[name, tools[Math.floor(random() * tools.length)], [FAULTS[(index / 2) % FAULTS.length]]]];
});

afterAll(database.close);

// In the sweep, one app's wait for a tool that hangs is filled by the others.
describe.skipIf(noRouteUnavailable).each(matrix)("%s: %s", { concurrent: isSweep }, (name, tool, faults) => {
  test.concurrent("passes unbroken", async () => {
    const { code, stdout, stderr } = await runWith(apps[name], tool);
    expect(code, stdout + stderr).toBe(0);
  });

  test.concurrent.for(faults)("does not pass when broken: %s", async (fault) => {
    const { code, metFault, stdout, stderr } = await runWith(apps[name], tool, fault);
    expect({ code, metFault }, stdout + stderr).toEqual({ code: apps[name].brokenCode?.(fault) ?? 3, metFault: true });
  });
});
