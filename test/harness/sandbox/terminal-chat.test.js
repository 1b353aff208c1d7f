import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { openTerminalChat } from "../../../src/harness/sandbox/app/terminal-chat.ts";

function chatWith(script, settings = {}) {
  const children = [];
  const app = {
    async open(command) {
      children.push(spawn("sh", ["-c", command]));
      return children.at(-1);
    },
    end: async (child) => child.kill(),
  };
  onTestFinished(() => Promise.all(children.map(app.end)));
  const chat = openTerminalChat(app, script, { opening: [], ...settings }, {});
  const say = (line, modelIdle = () => true) => chat.say(line, modelIdle, AbortSignal.timeout(20_000));
  return { say, close: chat.close, children };
}

test("one process holds the conversation, and a reply has no greeting, prompt or colour", async () => {
  const script = String.raw`echo Hello; while printf '> '; read line; do all="$all$line"; printf '\033[1m%s\033[0m\n' "$all"; done`;
  const { say } = chatWith(script, { ready: "> " });
  expect((await say("one\ntwo")).text).toBe("one two\n");
  expect((await say("three")).text).toBe("one twothree\n");
});

test("with no prompt, silence while the model still has a tool at work does not end the reply", async () => {
  const { say, children } = chatWith("read line; echo Looking; sleep 1; echo done >&2; echo Found; read line");
  let isIdle = false;
  const reply = say("go", () => isIdle);
  await expect.poll(() => children.length).toBe(1);
  await once(children[0].stderr, "data");
  isIdle = true;
  expect((await reply).text).toBe("Looking\nFound\n");
});

test("a program that ends gives its exit code, and is started again for the next turn", async () => {
  const { say } = chatWith('printf "> "; read line; echo "$line"; exit "$line"', { ready: "> " });
  expect(await say("3")).toMatchObject({ status: 503, text: "3\n" });
  expect(await say("0")).toMatchObject({ status: 200, text: "0\n" });
});

test.each([
  ["one that goes round for ever is ended", "while printf '> '; do read line; echo Sorry; done", "SIGTERM"],
  ["one with queued work is left to do it", "printf '> '; read line; printf '> '; read line; sleep 0.5", null],
])("at the end of its input, %s", async (_, script, signal) => {
  const { say, close, children } = chatWith(script, { ready: "> " });
  await say("hello");
  close();
  expect((await once(children[0], "exit"))[1]).toBe(signal);
});
