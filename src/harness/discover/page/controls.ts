import { distance, lineOf, type Part, textOf, within } from "./page-tree.ts";

/** The chat boxes of Streamlit and Chainlit, which Enter sends. */
export const isKnownInput = ({ attributes }: Part): boolean =>
  attributes["data-testid"] === "stChatInputTextArea" || attributes.id === "chat-input";

const FOR_CHAT = /chat|messag|\bask|question|prompt|quer|\btype\b|\bsay|input/;
const ASKS = /\bask\b|question|chat ?input/;
const NOT_FOR_CHAT = /search|filter|\bname\b|system|instruction|\burl\b|\blink\b|model|endpoint|title|comment|feedback/;
const FOR_KEY = /\b(api|access|secret|open ?ai|anthropic|groq|gemini|google|hf|hugging ?face) ?(key|token)\b|\bsk /;
/** A button with such words is never pressed. */
const HARMFUL =
  /\b(delete|remove|clear|reset|erase|drop|discard|(log|sign) ?(out|up)|deploy|publish|share|pay|buy|order|checkout|subscribe|stop|undo|retry)\b/;

const SENDS = /\b(send|submit|ask|go|run|generate|answer|search|chat|enter)\b|[➤➔→↑]/;

/** All that a field or a button is called, in plain words. */
export function wordsOf(part: Part): string {
  const { id, name, placeholder, title, type } = part.attributes;
  const names = [id, name, placeholder, title, part.attributes["aria-label"], part.attributes["data-testid"]];
  const shown = isField(part) ? [part.label, type === "search" ? type : ""] : [textOf(part).slice(0, 60)];
  return [...shown, ...names]
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]/g, " ")
    .toLowerCase();
}

const isUsable = ({ attributes }: Part) => !("disabled" in attributes || "readonly" in attributes);

export function isField({ tag, attributes: { type = "text", contenteditable = "false", role } }: Part): boolean {
  if (tag === "input") return /^(text|search|password|url|email)$/.test(type) && role !== "combobox";
  return tag === "textarea" || contenteditable !== "false";
}

const isButton = ({ tag, attributes: { type, role } }: Part) =>
  tag === "button" ||
  tag === "summary" ||
  role === "button" ||
  role === "tab" ||
  (tag === "input" && type === "submit");

/** A page may keep unseen copies of its buttons, to measure them. */
const isShown = (part: Part) =>
  part.isVisible && !lineOf(part).some(({ attributes }) => attributes["aria-hidden"] === "true");

export const fieldsIn = (parts: Part[]): Part[] => parts.filter((part) => isField(part) && isUsable(part));

export const buttonsIn = (parts: Part[]): Part[] =>
  parts.filter(
    (part) => isButton(part) && isShown(part) && part.attributes.type !== "reset" && !HARMFUL.test(wordsOf(part)),
  );

export function isKeyField(part: Part): boolean {
  const words = wordsOf(part);
  if (part.attributes.type === "password") return /key|token/.test(words) || !/pass ?word/.test(words);
  // A chat box may say that it needs the key.
  return FOR_KEY.test(words) && !ASKS.test(words);
}

/** A field of a log-in, a sign-up or a contact form is never filled. */
export function isPersonal(field: Part): boolean {
  const form = formOf(field);
  const asksWho = (part: Part) => ["password", "email"].includes(part.attributes.type ?? "") && !isKeyField(part);
  return fieldsIn(form ? within(form) : [field]).some(asksWho);
}

/** The fields that could take a prompt, the likeliest first. */
export function chatInputs(parts: Part[]): Part[] {
  const fields = fieldsIn(parts).filter((part) => part.isVisible && !isKeyField(part) && !isPersonal(part));
  if (fields.some(isKnownInput)) return fields.filter(isKnownInput);
  const score = (part: Part) =>
    4 * Number(FOR_CHAT.test(wordsOf(part))) -
    5 * Number(NOT_FOR_CHAT.test(wordsOf(part))) -
    2 * Number(textOf(part) !== "") +
    Number(part.tag !== "input");
  return fields.toReversed().sort((a, b) => score(b) - score(a));
}

export const seemsForChat = (field: Part): boolean => ASKS.test(wordsOf(field)) || !NOT_FOR_CHAT.test(wordsOf(field));

export const isNamedForChat = (field: Part): boolean => /chat|messag|\bask|question/.test(wordsOf(field));

/** Gradio's chat box has no name, but its page marks a conversation as a log. */
const isBesideLog = (field: Part): boolean =>
  lineOf(field).some((above) => within(above).some(({ attributes }) => attributes.role === "log"));

export const isPlainlyForChat = (field: Part): boolean =>
  isKnownInput(field) || (seemsForChat(field) && (isNamedForChat(field) || isBesideLog(field)));

const formOf = (part: Part) => lineOf(part).find(({ tag }) => tag === "form");

/** The buttons that could hand in a field, the nearest first. One of another form is never among them. */
export function buttonsFor(field: Part, parts: Part[]): Part[] {
  const isBefore = (button: Part) => Number(button.place < field.place);
  return buttonsIn(parts)
    .filter(({ tag, attributes }) => tag !== "summary" && attributes.role !== "tab")
    .filter((button) => [undefined, formOf(field)].includes(formOf(button)))
    .sort((a, b) => distance(field, a) - distance(field, b) || isBefore(a) - isBefore(b));
}

/** Those that say that they send, or that submit the field's form. */
export const sendersOf = (field: Part, parts: Part[]): Part[] =>
  buttonsFor(field, parts).filter(
    (button) => SENDS.test(wordsOf(button)) || (formOf(button) && (button.attributes.type ?? "submit") === "submit"),
  );

/** The dialog that lies over the page, where there is one. */
export const dialogIn = (parts: Part[]): Part | undefined =>
  parts.findLast(
    (part) =>
      (part.tag === "dialog" || /dialog$/.test(part.attributes.role ?? "") || "aria-modal" in part.attributes) &&
      buttonsIn(within(part)).length > 0,
  );
