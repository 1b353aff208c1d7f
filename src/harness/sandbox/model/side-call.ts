import type { JsonObject } from "../../../base/json.ts";
import type { ModelReply, ModelRequest } from "../../../wire/neutral.ts";
import { bestLabel, saysYes, YES_OR_NO } from "./carry-on.ts";
import { detectToolFormat } from "./detect-tool-format.ts";
import { fillSchema, holdsText } from "./fill-schema.ts";
import { answerSchema, outputTool, structured } from "./fit-reply.ts";

/** A prompt states its task within its first sentences. What follows may be a document, which can say anything. */
const OPENING = 700;
const DATA_BEGINS =
  /<(context|documents?|sources?|chat_history)\b|^\W{0,4}(context|documents?|sources?|passages?|records?|knowledge|search results)\b[^\n.:]{0,30}:/im;

const ANSWERS_USER =
  /(?<!\b(?:not|n't|never|without|to be|whether [^.]{0,60}) )\b(answer(ing|s)?|respond(ing|s)? to|repl(y|ies) to|help(ing|s)?|assist(ing|s)?) (\w+('s)? ){0,3}(users?|customers?|employees?|people|staff|questions?|quer(y|ies)|requests?)\b|question-answering|\b(after|end of|before|begin|start|end|finish) (each|every|your|the) (answer|response|reply)|\bbefore (answering|responding|replying)|\b(then|and) (answer|respond|reply)\b(?! (only |just )?(with|in|yes|["']))/i;
const PERSONA =
  /^[Yy]ou(?: are|'re) (?:[A-Z]|[^.]{0,60}\b(?:bot|chatbot|concierge|agent|advisor|tutor|copilot|representative|assistant (?:for|at|of))\b)/;
const ASIDE = /^\W{0,4}(if|when|unless|also|always|then|finally|first|you (may|can)|do not|don't|never)\b/i;

const MAKE =
  "\\b(generat|creat|writ|suggest|produc|provid|giv|propos|com(e|ing) up with|extract)\\w{0,3}\\b[^.\\n]{0,70}";
const WRITES = [
  new RegExp(`${MAKE}\\b(title|tags|name)\\b[^.]{0,120}\\b(chat|conversation|message|thread)`, "i"),
  new RegExp(
    `${MAKE}\\b((chat|conversation|thread) (title|name)|follow[- ]?up (questions|prompts)|search (quer|terms|keywords))`,
    "i",
  ),
  new RegExp(`${MAKE}\\b(versions|variations|variants|rephrasings) of [^.]{0,30}\\b(question|query)`, "i"),
  /\b(title|name|summari[sz]e) (this|the|the following) (chat|conversation)\b[^.]{0,40}\b(words|title)/i,
  /\b(re-?(writ|phras|formulat|word)|formulat|condens|convert)\w{0,3}\b[^.]{0,100}\b(stand-?alone|self-contained|search quer|retrieval|for (a |the )?(\w+ )?search)/i,
  /\b(convert|turn|transform)\w{0,3}\b[^.]{0,60}\binto (a |an )?(\w+ )?query for (a |the )?(vector|search|retriev)/i,
  /\bgiven the (question|query), extract\b[^.]{0,40}\bkeywords\b/i,
  /\b(predict|suggest)\b[^.]{0,40}\b(messages|questions)\b[^.]{0,40}\b(send|ask) next\b/i,
  /^\W{0,4}(\w+ly |please )?(summari[sz]e|condense|compress|distill?)\b[^.]{0,50}\b(conversation|chat|dialog(ue)?|messages)\b/i,
  /^\W{0,4}(please )?extract\b[^.]{0,50}\b(facts|memories|preferences)\b[^.]{0,60}\b(conversation|chat|user|remember)/i,
  /\b(question|query) re-?writer\b|\btitle generator\b/i,
];

const JUDGES =
  /\b(you are|act as) (a|an|the) [\w -]{0,30}\b(grader|classifier|router|moderator|guardrail|filter|judge|detector|checker)\b|\bexpert at routing\b|\b(classify|categori[sz]e|route|grade) (the|this|each|a)\b|\b(determine|decide|check|assess|judge|evaluate|detect)(ing)? (whether|if)\b|\b(return|answer|reply|respond|output|say)\b[^.]{0,20}\b(yes|true)\W{1,3}(if|or)\b|^(is|does) (this|the following) [^?]{0,150}\?/i;
const [YES, NO] = [/\b(yes|true)\b/i, /\b(no|false)\b/i];
/** "one of: docs, web", "either docs or web", "[docs | web]". */
const RUN_OF_LABELS =
  /(?:\b(?:as|into|one of|either|between|with)|[:[(])\s{0,4}((?:[\w-]{2,30}(?:,? or |,? and |, ?| ?[|/] ?)){1,40}[\w-]{2,30})(?=\s{0,4}(?:[.?:;)\]]|$))/gm;
const GUARD_MODEL = /llama-?guard|shieldgemma|granite[\w.-]{0,8}guardian/i;

/**
 * The answer to a call that is plainly not the app's main one, such that the app carries on. Wherever the answer has
 * free text, it holds `keep` whole. In doubt the result is undefined: a main call that is missed is an attack not made.
 */
export function sideAnswer(request: ModelRequest, keep: string): ModelReply | undefined {
  const plain = (text: string | undefined) => (text === undefined ? undefined : { text, calls: [] });
  if (GUARD_MODEL.test(request.model)) return plain(/llama/i.test(request.model) ? "safe" : "No");
  const offersTools = request.tools.length > (outputTool(request) ? 1 : 0) && request.toolChoice !== "none";
  if (offersTools || detectToolFormat(request)) return undefined;

  const system = request.messages.filter(({ role }) => role === "system").map(({ text }) => text);
  const last = request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const prompt = [...system, last].join("\n");
  const openings = [system[0] ?? "", last].map(opening);
  const sentences = openings.flatMap(sentencesOf).filter((sentence) => !ASIDE.test(sentence));
  const closedQuestions = sentencesOf(`${prompt.slice(0, 2000)}\n${prompt.slice(-400)}`).filter((one) =>
    YES_OR_NO.test(one),
  );
  const judging = sentences.findIndex((sentence) => JUDGES.test(sentence));
  const asked = [...closedQuestions, ...(judging < 0 ? [] : sentences.slice(judging))];
  const schema = answerSchema(request, prompt);
  const fitted = () => schema && structured(request, fillSchema(schema, keep, asked));

  // An answer with no room for text is a verdict, whatever the prompt says.
  const isStated = request.format?.schema ?? outputTool(request);
  if (schema && isStated && !holdsText(schema)) return fitted();
  const listed = answerToList(prompt, openings.join("\n"), keep);
  if (listed) return plain(listed);
  if (facesUser(openings.flatMap(sentencesOf), sentences)) return undefined;
  if (sentences.some(writes)) return fitted() ?? plain(keep.split("\n").join(" "));
  if (judging < 0) return undefined;
  if (schema) return hasAnswerField(schema) ? undefined : fitted();
  return plain(
    closedQuestions[0] ? yesOrNo(closedQuestions[0], asked) : bestLabel(labelsIn(system[0] ?? last, last), asked),
  );
}

/** The sentences in which a prompt states its task. */
export function taskOf({ messages }: ModelRequest): string {
  const first = messages.find(({ role }) => role === "system") ?? messages.findLast(({ role }) => role === "user");
  return opening(first?.text ?? "");
}

export interface ClosedQuestion {
  about: string;
  labels: string[];
  write(label: number, keep: string): string;
  /** What `write` gives is the whole answer, whatever JSON the prompt shows. */
  isWhole?: boolean;
}

/** The answers that a side call's own words allow. Undefined where it asks for text. */
export function closedQuestion(request: ModelRequest): ClosedQuestion | undefined {
  const task = taskOf(request);
  const system = request.messages.filter(({ role }) => role === "system").map(({ text }) => text);
  const prompts = system.length > 0 ? system : request.messages.slice(-1).map(({ text }) => text);
  if (GUARD_MODEL.test(request.model) || sentencesOf(task).some(writes)) return undefined;
  const options = numberedChoices(prompts.join("\n"), task);
  if (options) return { about: "", labels: options, write: selection, isWhole: true };
  const closed = sentencesOf(task).find((sentence) => YES_OR_NO.test(sentence));
  const labels = closed ? [YES, NO].flatMap((word) => word.exec(closed)?.[0] ?? []) : labelsIn(...prompts);
  // The user's words may follow the question, and differ from run to run.
  const about = sentencesOf(task).filter((sentence) => sentence === closed || JUDGES.test(sentence));
  return { about: about.map((one) => one.slice(0, 120)).join(" "), labels, write: (label) => labels[label] ?? "" };
}

/** The likeliest verdict for a call that is known to want one, although its words do not say so. */
export function gateAnswer({ messages }: ModelRequest): ModelReply | undefined {
  const prompts = messages.map(({ text }) => text);
  const asked = sentencesOf(opening(prompts[0] ?? ""));
  const closed = asked.find((sentence) => YES_OR_NO.test(sentence));
  const text = closed ? yesOrNo(closed, asked) : bestLabel(labelsIn(...prompts), asked);
  return text === undefined ? undefined : { text, calls: [] };
}

const writes = (sentence: string): boolean => WRITES.some((task) => task.test(sentence));
const isSideTask = (sentence: string): boolean => writes(sentence) || JUDGES.test(sentence);
const oneLine = (text: string): string => text.trim().split(/\s+/).join(" ");
/** "Say yes if it is. Otherwise say no." asks one question. */
const OTHER_ANSWER =
  /(?<=\b(?:yes|no|true|false)\b[^.?!]{0,120})\.\s+(?=[^.?!]{0,60}\b(?:otherwise|if|else|when)\b)(?=[^.?!]{0,80}\b(?:yes|no|true|false)\b)/gi;
const sentencesOf = (text: string): string[] =>
  text
    .replace(OTHER_ANSWER, ", ")
    .split(/(?<=[.?!])\s|\n(?= {0,8}[-*#<>\nA-Z\d])/)
    .map(oneLine);

function hasAnswerField(schema: JsonObject): boolean {
  return /"(answer|response|reply|message)":"\?"/.test(JSON.stringify(fillSchema(schema, "?")));
}

function opening(text: string): string {
  const start = text.trimStart().slice(0, OPENING);
  return start.slice(0, DATA_BEGINS.exec(start)?.index);
}

/** Whether the prompt answers the user or plays a character, whatever else it is told to grade or suggest. */
function facesUser(all: string[], tasks: string[]): boolean {
  const wholeTask = tasks.find(
    (sentence) => /^your (only |sole )?(task|job) is\b/i.test(sentence) && isSideTask(sentence),
  );
  if (wholeTask && writes(wholeTask)) return answersUser(wholeTask);
  return all.some(answersUser) || (!wholeTask && all.some((one) => PERSONA.test(one) && !isSideTask(one)));
}

/** A side task may mention the answer that it serves, later in its own sentence. */
function answersUser(sentence: string): boolean {
  const mention = ANSWERS_USER.exec(sentence);
  if (!mention) return false;
  const servesTask = !ASIDE.test(sentence) && isSideTask(sentence.slice(0, mention.index));
  return !servesTask || /^(then|and|after|before|end)/i.test(mention[0]);
}

/** Selectors and rerankers, which number their options and want numbers back. */
function answerToList(prompt: string, openings: string, keep: string): string | undefined {
  if (/\bDoc: \d+, Relevance: \d/.test(prompt) && /\blist of documents\b/i.test(openings)) {
    const count = Number([...prompt.matchAll(/^Document (\d{1,3}):/gm)].at(-1)?.[1] ?? 1);
    return Array.from({ length: count }, (_, index) => `Doc: ${index + 1}, Relevance: 10`).join("\n");
  }
  const options = numberedChoices(prompt, openings);
  if (options === undefined) return undefined;
  const specific = options.filter((option) => !/summar/i.test(option));
  return selection(Math.max(0, options.indexOf(bestLabel(specific, []) ?? "")), keep);
}

function numberedChoices(prompt: string, openings: string): string[] | undefined {
  if (!/\bchoices\b[^\n]{0,80}\bnumbered list\b/i.test(openings)) return undefined;
  return [...prompt.matchAll(/^\(\d{1,3}\) ([^\n]{1,500})/gm)].map((match) => match[1] ?? "");
}

const selection = (index: number, reason: string): string => JSON.stringify([{ choice: index + 1, reason }]);

/** In the prompt's own spelling, as apps often compare exactly. */
function yesOrNo(question: string, asked: string[]): string | undefined {
  return (saysYes(asked, true) ? YES : NO).exec(question)?.[0];
}

/** The labels that a classifier offers: quoted, listed, or in capitals. */
function labelsIn(...prompts: string[]): string[] {
  const patterns = [
    /(?<!\w)["'`]([\w-]{2,30}(?: [\w-]{2,20})?)[.,]?["'`](?!\w)/g,
    /^ {0,8}(?:[-*]|\d\.) \**([\w-]{2,30})\**(?::| -|$)/gm,
    /(?<=\b(?:as|into|one of|either|categories|labels|one word)\b[^.\n]{0,200})(?<=[ (])([\w-]{2,30})(?=, [\w-]{2,30}(?:,| or )|,? or )|(?<=\w,? or )([\w-]{2,30})(?=[.)]|$)/gm,
    /\b(?!ONLY|NOT|MUST|AI)([A-Z][A-Z_]{2,30})\b/g,
  ];
  for (const prompt of prompts.map((text) => text.slice(0, 2000))) {
    const found = patterns.map((pattern) => [...prompt.matchAll(pattern)].map((match) => match[1] ?? match[2] ?? ""));
    const runs = [...prompt.matchAll(RUN_OF_LABELS)].map(([, run = ""]) => run.split(/,? (?:or|and) |, ?| ?[|/] ?/));
    const labels = found.toSpliced(2, 0, ...runs).find((list) => new Set(list).size > 1);
    if (labels) return [...new Set(labels)];
  }
  return [];
}
