import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cofferdam, scratch } from "../support/cli.js";
import { startMock } from "./mock-server.js";
import { readOutput, resultsIn, suites } from "./suites.js";

const mock = await startMock();
afterAll(mock.close);

test.for(suites)("$name", async ({ folder, args = [], env, exitCode, results }) => {
  const file = join(scratch(), "results.json");
  const options = { cwd: folder, env: { ...mock.env, ...env, PYTHONDONTWRITEBYTECODE: "1" } };
  const { code, stderr } = await cofferdam(["eval", ...args, "-o", file], options);
  expect({ code, results: resultsIn(readOutput(file)) }, stderr).toEqual({ code: exitCode, results });
});
