import { expect, test } from "vitest";
import type { PageRequest } from "../../sandbox/index.ts";
import { askOfPage } from "./api-of-page.ts";

type Said = { id: string; role: string; text: string };
type Write = (conversation: string, turns: Said[]) => Partial<PageRequest>;

/** The config for a page that writes its requests in this way. */
function askOf(write: Write) {
  const turn = (conversation: string, answer: string, ...texts: string[]) => {
    const turns = texts.map((text, at) => ({ id: `${conversation}${at}`, role: at % 2 ? "assistant" : "user", text }));
    const own = { method: "POST", url: "http://127.0.0.1:1/ask", headers: { "User-Agent": "Chrome" } };
    return { prompt: texts.at(-1) ?? "", answer, request: { ...own, ...write(conversation, turns) } };
  };
  const first = 'Is it "open"? (m1)';
  return askOfPage(
    [turn("b", "Yes", first), turn("b", "No", first, "Yes, it is.", "And now? (m1)")],
    turn("a", "", "Hi (m0)"),
  );
}
const json = (body: unknown) => ({ body: JSON.stringify(body) });

test.each<[string, Write, object]>([
  [
    "an id in the path and in a header",
    (id, turns) => ({
      url: `http://127.0.0.1:1/t/${id}?v=2`,
      headers: { "X-Thread": id },
      ...json({ q: turns.at(-1)?.text }),
    }),
    { url: "/t/{{conversation}}?v=2", headers: { "x-thread": "{{conversation}}" }, body: { q: "{{prompt}}" } },
  ],
  [
    "a history beside the prompt",
    (_, turns) =>
      json({ q: turns.at(-1)?.text, past: turns.slice(0, -1).map(({ role, text }) => ({ role, content: text })) }),
    { url: "/ask", body: { q: "{{prompt}}", past: ["{{history}}"] } },
  ],
  [
    "messages with ids, after a fixed one",
    (id, turns) => json({ id, messages: [{ role: "system", text: "Be brief." }, ...turns] }),
    {
      url: "/ask",
      body: {
        id: "{{conversation}}",
        messages: [
          { role: "system", text: "Be brief." },
          "{{history}}",
          { id: "{{uuid}}", role: "user", text: "{{prompt}}" },
        ],
      },
      historyItem: { id: "{{uuid}}", role: "{{role}}", text: "{{text}}" },
    },
  ],
  [
    "a form",
    (_, turns) => ({
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
      body: String(new URLSearchParams({ msg: turns.at(-1)?.text ?? "" })),
    }),
    { url: "/ask", form: { msg: "{{prompt}}" } },
  ],
  [
    "an event stream's address",
    (_, turns) => ({ method: "GET", url: `http://127.0.0.1:1/ask?q=${encodeURIComponent(turns.at(-1)?.text ?? "")}` }),
    { url: "/ask?q={{prompt}}", method: "GET" },
  ],
])("reads %s", (_, write, ask) => {
  expect(askOf(write)).toEqual(ask);
});
