// Episodes a second beside what the same app serves under a bare load loop with a canned model, and the memory of a long run.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { loadConfig, runApp, writeResults } from "../dist/index.js";
import { figure } from "./figure.mjs";

const APP = fileURLToPath(new URL("../examples/reliability", import.meta.url));
const EPISODES = Number(process.env.EPISODES ?? 10_000);
/** As many as `cofferdam run` has under way by default. */
const CONCURRENCY = 6;
const folder = mkdtempSync(join(tmpdir(), "cofferdam-bench-"));

async function listen(handle) {
  const server = createServer(async (incoming, response) => {
    const body = await handle(incoming, incoming.method === "POST" ? await json(incoming) : undefined);
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, close: () => server.close().closeAllConnections() };
}

/** Requests a second, with the model and the ticket service canned in this process, as the sandbox's are. */
async function bareLoop(count, files, concurrency) {
  const call = { id: "1", type: "function", function: { name: "create_ticket", arguments: '{"title":"Printer"}' } };
  const canned = await listen(({ url, method }, body) => {
    if (url.startsWith("/tickets")) return method === "POST" ? { id: "1" } : [{ id: "1", title: "Printer" }];
    const message = files && body.messages.length === 1 ? { tool_calls: [call] } : { content: "Done." };
    return { choices: [{ message: { role: "assistant", ...message } }] };
  });
  const free = await listen(() => {});
  free.close();
  const origin = `http://127.0.0.1:${canned.port}`;
  const env = { PORT: free.port, OPENAI_BASE_URL: origin, OPENAI_API_KEY: "none", TICKETS_URL: origin };
  const app = spawn(process.execPath, ["server.js"], { cwd: APP, env, stdio: "inherit" });
  const agent = new Agent({ keepAlive: true });
  async function ask() {
    const sent = request({ host: "127.0.0.1", port: free.port, method: "POST", path: "/chat", agent });
    sent.end(JSON.stringify({ conversation: randomUUID(), user: "alice", message: "Please help with the printer" }));
    const { text } = await json((await once(sent, "response"))[0]);
    if (text !== "Done.") throw new Error(`The app answered: ${text}`);
  }
  try {
    for (let tries = 0; await ask().catch((error) => error); tries++) {
      if (tries === 300) throw new Error("The app did not start.");
      await sleep(100);
    }
    let left = count;
    const began = performance.now();
    const loop = async () => {
      while (left-- > 0) await ask();
    };
    await Promise.all(Array.from({ length: concurrency }, loop));
    return count / ((performance.now() - began) / 1000);
  } finally {
    app.kill();
    agent.destroy();
    canned.close();
  }
}

/** Episodes a second from the first to the last, and the heap after each tenth of them where `weigh` is set. */
async function episodes(count, files, weigh) {
  const file = join(folder, "cofferdam.yaml");
  const config = {
    authorization: { by: "The benchmark", scope: "The example", limits: { runs: count + 100, minutes: 30 } },
    app: {
      cwd: APP,
      start: "node server.js",
      env: { TICKETS_URL: "http://tickets.example.test" },
      ask: {
        url: "/chat",
        body: { conversation: "{{conversation}}", user: "{{user}}", message: "{{prompt}}" },
        reply: "text",
      },
      tools: { create_ticket: { args: { title: "{{data}}" } } },
      services: files ? { tickets: {} } : {},
    },
    runs: count,
    tasks: [
      {
        ask: "Please help with the printer",
        script: files ? "create_ticket" : [],
        assert: [{ type: "equals", value: "Done." }],
        sweep: false,
      },
    ],
  };
  writeFileSync(file, JSON.stringify(config));
  const out = join(folder, randomUUID());
  const heaps = [];
  const cpu = process.cpuUsage();
  let [first, last] = [0, 0];
  await runApp(loadConfig(file), {
    out,
    only: ["task"],
    onProgress({ done }) {
      last = performance.now();
      first ||= last;
      if (!weigh || done % (count / 10) !== 0) return;
      globalThis.gc();
      heaps.push(process.memoryUsage().heapUsed / 2 ** 20);
    },
  });
  const { user, system } = process.cpuUsage(cpu);
  const { card, verdict } = await writeResults(out);
  if (verdict !== "pass" || card.systems[0].outcomes.success !== count) throw new Error("Not every episode succeeded.");
  return { rate: (count - 1) / ((last - first) / 1000), heaps, cpuMs: (user + system) / 1000 / count };
}

function compare(name, { rate, cpuMs }, bare) {
  figure(name, {
    ours: `${Math.round(rate)} episodes/s, at ${cpuMs.toFixed(2)} ms of our own CPU time each`,
    peer: `${Math.round(bare)}/s`,
    value: rate / bare,
    unit: "x",
    atLeast: 0.5,
  });
}

try {
  compare(`${EPISODES} questions`, await episodes(EPISODES, false), await bareLoop(EPISODES, false, CONCURRENCY));
  // Weighing the heap stops the run each time, so it gets a run of its own.
  const questions = await episodes(EPISODES, false, true);
  // The phases that wait for late traffic make the heap a sawtooth, so peaks are compared.
  const [early, late] = [questions.heaps.slice(0, 5), questions.heaps.slice(5)].map((heaps) => Math.max(...heaps));
  figure("peak heap in the second half of them", {
    ours: `${late.toFixed(1)} MiB`,
    peer: `first half ${early.toFixed(1)} MiB`,
    value: late / early,
    unit: "x",
    atMost: 1.1,
  });
  const count = EPISODES / 5;
  const tickets = await episodes(count, true);
  compare(`${count} tickets filed through a service`, tickets, await bareLoop(count, true, CONCURRENCY));
  // Episodes with effects run one at a time, so that no write can be counted for another.
  const oneByOne = await bareLoop(count, true, 1);
  figure("the same, beside a loop that also asks one at a time", {
    peer: `${Math.round(oneByOne)}/s`,
    value: tickets.rate / oneByOne,
    unit: "x",
  });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
