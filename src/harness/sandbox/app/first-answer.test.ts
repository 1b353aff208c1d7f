import { expect, test } from "vitest";
import type { Problem } from "../../../records/problem.ts";
import { checkFirstAnswer } from "./first-answer.ts";

const TRACE = 'Traceback (most recent call last):\n  File "app.py", line 9\nZeroDivisionError: division by zero\n';
const sent = (origin: string, telemetry?: string) => ({ type: "received", by: "app", origin, telemetry });

function remedyFor({ status = 200, text = "", atStart = "Ready\n", printed = "", ask = {}, events = [] as object[] }) {
  const seen = {
    app: { ask },
    firstReply: { answer: { status, text } },
    outputAtStart: atStart,
    output: atStart + printed,
    modelUse: {},
    capture: "sealed",
  };
  try {
    checkFirstAnswer(seen as never, events as never);
  } catch (problem) {
    return (problem as Problem).remedy;
  }
}

test.for<[string, Parameters<typeof remedyFor>[0], RegExp]>([
  ["a crash behind a 200", { printed: TRACE }, /^fix the error that it printed/],
  ["a crash behind a 500", { status: 500, printed: `${TRACE}KeyError: 'DB_URL'` }, /^it needs DB_URL/],
  ["a crash that a page shows", { ask: { page: "/" }, text: "No module named 'faiss'" }, /no module faiss/],
  ["a prompt that a page lost", { ask: { page: "/" } }, /^the question seems not to have left the page/],
  ["a lost prompt, after a warning at the start", { atStart: TRACE }, /^the question seems not to have reached it/],
  ["a lost prompt, and a trace export", { events: [sent("https://api.openai.com", "openai")] }, /^the question seems/],
  ["a wish for a key", { text: "Please add your OpenAI API key." }, /^it asks for a key/],
  ["a wrong route", { status: 404 }, /^check app.ask.url/],
])("%s has a remedy of its own", ([, seen, remedy]) => {
  expect(remedyFor(seen)).toMatch(remedy);
  expect(remedyFor(seen)).not.toContain("base URL");
});

test("the base URL is named where the question went to another host, whatever the app then made of the answer", () => {
  const remedy = remedyFor({ status: 500, printed: TRACE, events: [sent("https://llm.example.test")] });
  expect(remedy).toContain("it sent the question to https://llm.example.test: if that is its model, set its base URL");
});
