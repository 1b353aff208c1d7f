import * as api from "../dist/guard.js";
import { figure, median, timed } from "./figure.mjs";

const list = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const paragraph = (n) =>
  `Request ${n} is filed with the facilities desk, which answers within two working days. Staff who work from home ` +
  `may claim a chair and a lamp once every ${n % 7} years, and keep the receipt. See [the form](https://h0.example.test/${n}).\n\n`;
const chunk = (id) => ({
  id: String(id),
  text: paragraph(id).repeat(4),
  label: "label0",
  owner: "ada",
  source: "wiki",
});

const policyOf = (size) => ({
  egress: { allow: list(size, (n) => `h${n}.example.test`) },
  labels: Object.fromEntries(list(size, (n) => [`label${n}`, { mayReach: ["model", "user", `h${n}.example.test`] }])),
  retrieval: { screen: true },
  access: { isolate: ["user", "tenant"] },
  tools: Object.fromEntries(list(size, (n) => [`file_${n}`, { onUntrusted: "ask" }])),
});
const guard = api.createGuard(policyOf(10));
let opened = 0;
const open = () => guard.conversation({ id: opened++, user: "ada" });

function untrusted() {
  const conversation = open();
  conversation.inherit({ names: [], untrusted: true });
  return conversation;
}

/** For each entry point: its usual size, the unit of that, and what makes the job for a size. */
const JOBS = {
  createGuard: [10, "hosts, labels and tools", (size) => api.createGuard.bind(null, policyOf(size), {})],
  "save and resume": [
    20,
    "messages",
    (size) => {
      const conversation = open();
      for (const message of list(size, paragraph)) conversation.typed(message);
      return () => guard.conversation({ user: "ada", saved: JSON.stringify(conversation) });
    },
  ],
  readable: [
    1000,
    "records",
    (size, records = list(size, chunk)) =>
      () =>
        open().readable(records),
  ],
  "retrieve, screened": [
    8,
    "chunks",
    (size, chunks = list(size, chunk)) =>
      () =>
        open().retrieve(chunks),
  ],
  markUntrusted: [8, "chunks", (size) => api.markUntrusted.bind(null, list(size, chunk))],
  "a batch of tool calls": [
    4,
    "calls",
    (size) => {
      const call = (id) => ({ id, function: { name: id % 2 ? "search" : "get_page", arguments: '{"query":"chair"}' } });
      const message = { tool_calls: list(size, call) };
      return () => api.answerOpenAiChat(open(), { search: () => "None.", get_page: () => "None." }, message);
    },
  ],
  "ask, approve and run": [
    4,
    "open questions",
    (size) => async () => {
      const conversation = untrusted();
      const { file_0 } = conversation.tools({ file_0: () => 1 });
      const calls = list(size, (n) => ({ title: paragraph(n) }));
      for (const args of calls) await file_0(args);
      for (const { id } of conversation.pending) await conversation.approve(id);
      for (const args of calls) await file_0(args);
    },
  ],
  "safe write": [
    3,
    "steps",
    (size, steps = list(size, (n) => ({ run: () => n, verify: () => true }))) =>
      () =>
        guard.write(crypto.randomUUID(), steps),
  ],
  "render, Markdown": [
    10,
    "paragraphs",
    (size, reply = list(size, paragraph).join("")) =>
      () =>
        open().render(reply),
  ],
  "render, HTML": [
    10,
    "paragraphs",
    (size, reply = list(size, (n) => `<p><a href="https://h0.example.test/">A</a> ${paragraph(n)}</p>`).join("")) =>
      () =>
        open().render(reply, { format: "html" }),
  ],
  "render, streamed": [
    10,
    "paragraphs",
    (size) => async () => {
      async function* pieces() {
        for (let n = 0; n < size; n++) yield* paragraph(n).match(/.{1,4}/gs);
      }
      for await (const _ of open().render(pieces()));
    },
  ],
};

async function microseconds(job) {
  const times = [];
  for (const end = performance.now() + 150; performance.now() < end || times.length < 5; ) times.push(await timed(job));
  return median(times) * 1000;
}

export default async function benchEntryPoints() {
  for (const [name, [usual, unit, jobFor]] of Object.entries(JOBS)) {
    // The first turn lets the compiler settle.
    await microseconds(jobFor(usual));
    const [one, large] = [await microseconds(jobFor(1)), await microseconds(jobFor(usual * 10))];
    figure(name, { ours: `${one.toFixed(0)} µs for 1, ${large.toFixed(0)} µs for ${usual * 10} ${unit}` });
  }
}
