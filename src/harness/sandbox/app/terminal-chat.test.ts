import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { openTerminalChat } from "./terminal-chat.ts";

const SLOW_PRINTER = `process.stdout.write("> ");
  process.stdin.once("data", () => {
    process.stdout.write("<b>");
    setTimeout(() => process.stdout.write("the rest</b>\\n> "), 80);
  });`;

test("a reply that is printed slowly is not cut at a sign that looks like the prompt", async () => {
  const app = { open: async () => spawn(process.execPath, ["-e", SLOW_PRINTER]), end: (child) => child.kill() };
  const chat = openTerminalChat(app, "", { ready: ">\\s*", opening: [] }, {});
  const { text } = await chat.say("Hello", () => true, AbortSignal.timeout(20_000));
  chat.close();
  expect(text).toBe("<b>the rest</b>\n");
});
