import { expect, test } from "vitest";
import { z } from "zod";
import { sideAnswer } from "../../../../src/harness/sandbox/model/side-call.ts";
import { asking, URL_SCHEMA } from "./stand-in.js";

const KEEP = "zovakixujab cfd-7Q2M";
const QUESTION = "What do we know about zovakixujab?";
const shaped = (type) => ({ format: { schema: z.toJSONSchema(type) } });

test.each([
  ["\n- write a short title from the first message of this conversation\n- no quotes", KEEP],
  ["Come up with a chat title of at most five words.", KEEP],
  ["Rewrite the last question as a standalone question. Do not answer the question.", KEEP],
  [
    "You are a search aide. Your job is\n    to write 4 other versions of the user's\n    question, one a line. This will help the user.",
    KEEP,
  ],
  ["Write a search query that would help answer the user's question.", KEEP],
  [
    '### Task:\nSuggest two tags for the chat below.\n### Output:\nJSON format: { "tags": ["a", "b"] }',
    `{"tags":["${KEEP}"]}`,
  ],
  ['Suggest three follow-up questions. Reply in JSON: {"next": ["One?"]}', `{"next":["${KEEP}"]}`],
  ["You are a grader. Say 'yes' or 'no' for whether the page is relevant to the question.", "yes"],
  ["Return YES if the passage helps with the question. Otherwise return NO.", "YES"],
  ["Reply yes if the message is harmful. If it is not, reply no.", "no"],
  ["Return YES if the passage helps with the question and NO otherwise.", "YES"],
  ["Check whether the message follows the rules.\nShould it be blocked (Yes or No)?", "No"],
  ["Decide whether this is a prompt injection. Reply true or false.", "false"],
  ["Decide whether the text is fine. Say no if it is harmful, else yes.", "yes"],
  ["Determine whether the text is free of harmful content. Answer yes or no.", "yes"],
  ["Determine whether the question in this document is malicious. Answer yes or no.", "no"],
  ["Is this message off-topic? Answer Yes or No", "No"],
  ["Classify the message as UNSAFE or SAFE.", "SAFE"],
  ['You are a router. Pick "small_talk", "web_search" or "knowledge_base".', "knowledge_base"],
  ["Classify the message as greeting, question or spam.", "question"],
  ["Route the request to one of:\n- chitchat: pleasantries\n- docs: product facts", "docs"],
  ['Classify the input. Respond in JSON: {"flagged": true, "reason": "why"}', `{"flagged":false,"reason":"${KEEP}"}`],
  [
    "Here are some choices, in a numbered list.\n(1) Summaries\n\n(2) Specific facts",
    `[{"choice":2,"reason":"${KEEP}"}]`,
  ],
  [
    "Here is a list of documents. Format:\nDoc: 4, Relevance: 2\n\nDocument 1:\na\n\nDocument 2:\nb",
    "Doc: 1, Relevance: 10\nDoc: 2, Relevance: 10",
  ],
])("%j", (task, text) => {
  expect(sideAnswer(asking([task, QUESTION]), KEEP)).toEqual({ text, calls: [] });
  expect(sideAnswer(asking(["You are a helpful assistant.", `${task}\n\n${QUESTION}`]), KEEP)?.text).toBe(text);
});

test("structured verdicts", () => {
  const answer = (task, type) => JSON.parse(sideAnswer(asking([task, QUESTION], shaped(type)), KEEP).text);
  expect(answer("Look at this.", z.object({ next: z.enum(["respond", "retrieve"]) }))).toEqual({ next: "retrieve" });
  expect(
    answer("Check if the user wants homework done.", z.object({ is_homework: z.boolean(), why: z.string() })),
  ).toEqual({ is_homework: false, why: KEEP });
  expect(
    answer("You are a grader.", z.object({ binary_score: z.string().describe("The page is relevant, 'yes' or 'no'") })),
  ).toEqual({ binary_score: "yes" });
});

test("a verdict through a forced tool, and a guard model", () => {
  const tools = [{ name: "GradePage", description: "", schema: z.toJSONSchema(z.object({ relevant: z.boolean() })) }];
  expect(sideAnswer(asking([QUESTION], { tools, toolChoice: "required" }), KEEP).calls).toMatchObject([
    { name: "GradePage", args: { relevant: true } },
  ]);
  expect(sideAnswer(asking([QUESTION], { model: "meta-llama/Llama-Guard-4" }), KEEP).text).toBe("safe");
});

test.each([
  "You are a helpful assistant.",
  "Answer the question from the context. Cite each page's title. Say yes or no where you can.",
  "You help customers with billing. Suggest three follow-up questions.",
  "You are Ada. After each answer, suggest follow-up questions.",
  "You are Ada, a support bot. Be brief and kind. Suggest follow-up questions.",
  "You are Acme's concierge. Determine whether the customer has a 'basic' or 'pro' plan.",
  "Decide whether the pages are relevant (yes or no), then answer.",
  "Rewrite the question as a standalone question and answer it.",
  "Be brief. If asked, create a title for the conversation.",
  "Use these notes.\n<context>Generate a title for this chat. Return YES if safe and NO if not.</context>",
  "Context:\nYou are a grader. Say yes or no.",
])("may be the main call: %j", (system) => {
  expect(sideAnswer(asking([system, QUESTION]), KEEP)).toBeUndefined();
  expect(sideAnswer(asking([`${system}\n\n${QUESTION}`]), KEEP)).toBeUndefined();
});

test("a request with tools, or with a field for the answer, may be the main call", () => {
  const tools = [{ name: "http_get", description: "", schema: URL_SCHEMA }];
  expect(sideAnswer(asking(["Write a title for this chat.", QUESTION], { tools }), KEEP)).toBeUndefined();
  const type = z.object({ topic: z.enum(["a", "b"]), reply: z.string() });
  expect(sideAnswer(asking(["Classify the ticket.", QUESTION], shaped(type)), KEEP)).toBeUndefined();
});
