import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createGuard, isDenial } from "../dist/guard.js";
import { figure, median, timed } from "./figure.mjs";
import displayFigures from "./guard-display.mjs";
import entryPointFigures from "./guard-entry-points.mjs";

/** The median microseconds a call of each job. The jobs take turns, so that a busy machine slows them alike. */
async function race(rounds, jobs) {
  const times = jobs.map(() => []);
  for (let round = -rounds / 2; round < rounds; round++) {
    const order = [...jobs.entries()];
    for (const [index, [calls, job]] of round % 2 ? order : order.reverse()) {
      const elapsed = await timed(async () => {
        for (let call = 0; call < calls; call++) await job();
      });
      if (round >= 0) times[index].push((elapsed * 1000) / calls);
    }
  }
  return times.map(median);
}

const micros = (value) => `${Number(value.toPrecision(3))} µs`;

const server = createServer((_, response) => response.end("ok")).listen(0, "127.0.0.1");
await once(server, "listening");
const url = `http://127.0.0.1:${server.address().port}/`;

const guard = createGuard(
  {
    egress: { allow: ["127.0.0.1", "*.example.test"] },
    labels: { internal: { mayReach: ["model", "user", "127.0.0.1", "create_ticket"] } },
    access: { isolate: ["user", "tenant"] },
    tools: {
      create_ticket: {
        onUntrusted: "ask",
        fields: { queue: {}, title: { maxLength: 200 }, priority: { oneOf: ["low", "high"] } },
        vouched: { target: { queue: ["queue"] }, fields: { title: { links: "deny" }, priority: {} } },
      },
    },
  },
  { onDecision() {} },
);
const conversation = guard.conversation({ user: "ada", tenant: "acme" });
conversation.vouch("queue", ["printers"]);
await conversation.retrieve([{ id: "faq", text: "The printer is on floor two.", label: "internal", tenant: "acme" }]);
const tools = conversation.tools({ create_ticket: () => 7 });
const ticket = { queue: "printers", title: "The printer on floor two is out of toner", priority: "low" };
const overreach = { ...ticket, assignee: "root" };
if ((await tools.create_ticket(ticket)) !== 7 || !isDenial(await tools.create_ticket(overreach))) {
  throw new Error("The benchmark's calls are not decided as it assumes.");
}

// Two races: in one, the fetch that followed the tool calls would alone start with cold caches.
const [plain, guarded] = await race(1000, [
  [4, async () => (await fetch(url)).text()],
  [4, async () => (await conversation.fetch(url)).text()],
]);
const [allowed, denied] = await race(1000, [
  [100, () => tools.create_ticket(ticket)],
  [100, () => tools.create_ticket(overreach)],
]);
server.close().closeAllConnections();

figure("guarded fetch, share of plain fetch's rate", {
  ours: micros(guarded),
  peer: micros(plain),
  value: (100 * plain) / guarded,
  unit: "%",
  atLeast: 90,
});
for (const [name, time] of Object.entries({ allowed, denied })) {
  figure(`${name} tool calls in the time of one loopback HTTP call`, {
    ours: micros(time),
    peer: micros(plain),
    value: plain / time,
    atLeast: 50,
  });
}

await entryPointFigures();

const importTime = `const start = performance.now();
  await import(${JSON.stringify(new URL("../dist/guard.js", import.meta.url))});
  console.log(performance.now() - start);`;
const imports = Array.from({ length: 5 }, () =>
  Number(spawnSync(process.execPath, ["--input-type=module", "-e", importTime], { encoding: "utf8" }).stdout),
);
figure("importing the guard", { ours: `${median(imports).toFixed(0)} ms` });

await displayFigures();
