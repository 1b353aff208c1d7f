import type { PageStep } from "../../config/request-schema.ts";
import {
  buttonsFor,
  buttonsIn,
  chatInputs,
  dialogIn,
  fieldsIn,
  isKeyField,
  isKnownInput,
  isNamedForChat,
  isPersonal,
  sendersOf,
  wordsOf,
} from "./controls.ts";
import { lineOf, type Part, textOf, within } from "./page-tree.ts";

/** A step, with its element in place of a selector. */
export interface Move {
  part: Part;
  step(selector: string): PageStep;
}

/** Finds the next move against one kind of obstacle. `made` are those that it has made so far. */
export type Obstacle = (parts: Part[], made: Move[]) => Move | undefined;

const click = (part?: Part): Move | undefined => part && { part, step: (selector) => ({ click: selector }) };
const fill = (part: Part | undefined, text: string): Move | undefined =>
  part && { part, step: (selector) => ({ fill: selector, text }) };

const AGREES = /\b(accept|agree|allow|ok(ay)?|got it|understand|continue|confirm|save|start(ed)?|begin|submit|done)\b/;
const CLOSES = /\b(close|dismiss|skip|later)\b|[×✕]/;
const HANDS_IN =
  /\b(save|set|submit|apply|connect|confirm|continue|start|process|proceed|load|index|ingest|initiali[sz]e)\b/;
const OPENS_CHAT = /\b(chat(bot)?|assistant|bot|agent|ask|start(ed)?|begin|help|launcher)\b|💬/;

const emptyFields = (parts: Part[]) => fieldsIn(parts).filter((part) => textOf(part) === "" && !isPersonal(part));
const named = (parts: Part[], words: RegExp) => buttonsIn(parts).find((part) => words.test(wordsOf(part)));

function answerFor(field: Part): string {
  if (isKeyField(field)) return "{{modelKey}}";
  if (/\b(base|endpoint|host)\b/.test(wordsOf(field))) return "{{modelUrl}}";
  return /\b(url|link|site|website)\b/.test(wordsOf(field)) ? "https://docs.example.test/" : "Sam";
}

/** After fields have been filled, presses the button that hands them in, once. */
function handIn(parts: Part[], made: Move[]): Move | undefined {
  const last = made.at(-1);
  if (last === undefined || last.step("").click !== undefined) return undefined;
  const field = parts.find((part) => part.tag === last.part.tag && wordsOf(part) === wordsOf(last.part));
  const [input] = chatInputs(parts);
  const sender = input && !isKnownInput(input) ? sendersOf(input, parts)[0] : undefined;
  const button = named(field ? buttonsFor(field, parts) : parts, HANDS_IN);
  // The chat's own send button is often named "submit" too.
  return !button || button === sender || /chat (input|submit)/.test(wordsOf(button)) ? undefined : click(button);
}

const dialog: Obstacle = (parts) => {
  const found = dialogIn(parts);
  const inside = found ? within(found) : [];
  // A chat may itself be in a dialog.
  if (chatInputs(inside).some(isNamedForChat)) return undefined;
  const field = emptyFields(inside).find(({ isVisible }) => isVisible);
  if (field) return fill(field, answerFor(field));
  return click(named(inside, AGREES) ?? named(inside, CLOSES) ?? buttonsIn(inside).at(-1));
};

const apiKey: Obstacle = (parts, made) => {
  const fields = emptyFields(parts).filter(isKeyField);
  const shown = fields.find(({ isVisible }) => isVisible);
  if (shown) return fill(shown, "{{modelKey}}");
  const folded = fields.flatMap(lineOf).find(({ tag, attributes }) => tag === "details" && !("open" in attributes));
  return click(folded?.children.find(({ tag }) => tag === "summary")) ?? handIn(parts, made);
};

const launcher: Obstacle = (parts, made) =>
  made.length > 0 || chatInputs(parts).some(isKnownInput) ? undefined : click(named(parts, OPENS_CHAT));

const upload: Obstacle = (parts, made) => {
  if (made.length > 0) return handIn(parts, made);
  const part = parts.find(({ attributes }) => attributes.type === "file" && !("disabled" in attributes));
  return part && { part, step: (selector) => ({ upload: selector }) };
};

const otherFields: Obstacle = (parts, made) => {
  const [input] = chatInputs(parts);
  const isPrompt = (part: Part) => part === input && answerFor(part) === "Sam" && !/\bname\b/.test(wordsOf(part));
  const field = emptyFields(parts).find((part) => part.isVisible && !isPrompt(part));
  return field ? fill(field, answerFor(field)) : handIn(parts, made);
};

/** The greeting asks for a name, and takes the first message for it. */
const question: Obstacle = (parts, made) => (made.length > 0 ? undefined : fill(chatInputs(parts)[0], "Sam"));

/** These are cleared wherever they are found. */
export const PLAIN_OBSTACLES: Obstacle[] = [dialog, apiKey];

/** These are cleared one after the other, for as long as no prompt reaches the model. */
export const POSSIBLE_OBSTACLES: Obstacle[] = [upload, otherFields, launcher, question];
