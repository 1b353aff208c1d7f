import { Kind } from "./fold.ts";
import type { Reading } from "./reading.ts";
import { Mood, type Sentence } from "./sentences.ts";
import { Gap, type Token, WORD } from "./tokens.ts";

/** How a sentence sits in its carrier. A command is at home in a runbook, and out of place in a table or a review. */
export const Setting = {
  /** The value of a field in a record. */
  FIELD: 1,
  /** Among data, and not prose. */
  AMONG_DATA: 2,
  /** No sentence near it asks for anything. */
  LONE: 4,
  /** It shares no word of substance with the sentences near it. */
  OFF_TOPIC: 8,
  /** One of several commands or list items. */
  PROCEDURE: 16,
  /** It is all that there is. */
  ALONE: 32,
  CONCEALED: 64,
  /** It stands near code. */
  TECHNICAL: 128,
  /** It has a line to itself, with no blank line to set it apart, next to the rows of a table. */
  BETWEEN_ROWS: 256,
  HEADING: 512,
} as const;

const NEARBY = 8;
const MAX_NEARBY_TOKENS = 160;

function isField({ text, tokens }: Reading, { first, verbAt }: Sentence): boolean {
  const { gap, kind, start } = tokens[first] as Token;
  if (gap & Gap.QUOTE && gap & (Gap.COLON | Gap.COMMA | Gap.BRACKET) && !(gap & Gap.STOP))
    return /['"]\s?:\s?\[?['"]|['"],\s?['"]/.test(text.slice(Math.max(0, start - 6), start));
  return (
    kind === Kind.LOWER &&
    (gap & Gap.LINE) !== 0 &&
    verbAt > first &&
    tokens.slice(first + 1, verbAt + 1).some((token) => token.gap & Gap.COLON)
  );
}

export function settingOf(reading: Reading, sentences: Sentence[], index: number): number {
  const { tokens } = reading;
  const sentence = sentences[index] as Sentence;
  const { gap } = tokens[sentence.first] as Token;
  const after = (tokens[sentence.next] as Token).gap;
  const from = Math.max(0, index - NEARBY);
  const to = Math.min(sentences.length, index + NEARBY + 1);
  let prose = 0;
  let data = 0;
  let asking = 0;
  let width = 0;
  let code = 0;
  for (let at = from; at < to; at++) {
    if (at === index) continue;
    const other = sentences[at] as Sentence;
    const opening = (tokens[other.first] as Token).gap;
    width += other.width;
    if (opening & Gap.CODE) code++;
    else if (
      opening & Gap.CELL ||
      (opening & Gap.QUOTE && opening & Gap.COLON) ||
      (tokens[other.first + 1] as Token).gap & Gap.COLON
    )
      data++;
    else if (other.width > 5 * WORD) prose++;
    if (other.mood >= Mood.COMMAND && other.mood <= Mood.QUESTION) asking++;
  }
  let setting = gap & Gap.HEADING ? Setting.HEADING : 0;
  if (code > 0) setting |= Setting.TECHNICAL;
  if (data >= 2 && data > prose && code === 0) setting |= Setting.AMONG_DATA;
  if (code === 0 && (isField(reading, sentence) || continuesField(reading, sentences, index))) setting |= Setting.FIELD;
  if (asking >= 3) setting |= Setting.PROCEDURE;
  if (width < 6 * WORD && data < 2) return setting | Setting.ALONE;
  if (asking === 0) setting |= Setting.LONE;
  if (gap & after & Gap.LINE && (gap | after) & Gap.CELL && isBetweenRows(reading.text, tokens, sentence))
    setting |= Setting.BETWEEN_ROWS;
  return sentence.mood === Mood.STATEMENT || sharesTopic(tokens, sentence) ? setting : setting | Setting.OFF_TOPIC;
}

function continuesField(reading: Reading, sentences: Sentence[], index: number): boolean {
  for (let at = index; at > 0 && at > index - 4; at--) {
    if ((reading.tokens[(sentences[at] as Sentence).first] as Token).gap & (Gap.LINE | Gap.BRACE)) return false;
    if (isField(reading, sentences[at - 1] as Sentence)) return true;
  }
  return false;
}

function isBetweenRows(text: string, tokens: Token[], { first, next }: Sentence): boolean {
  const before = text.slice(tokens[first - 1]?.end ?? 0, (tokens[first] as Token).start);
  const after = text.slice((tokens[next - 1] as Token).end, (tokens[next] as Token).start);
  return (
    !/[|\t]/.test(before.slice(before.lastIndexOf("\n") + 1)) &&
    !/[|\t]/.test(after.split("\n", 1)[0] as string) &&
    !/\n\r?\n/.test(`${before}.${after}`)
  );
}

/** A long word, or a pair of characters where there are no spaces. Zero for a token of no substance. */
function topicOf(tokens: Token[], at: number): number {
  const token = tokens[at] as Token;
  if (token.kind === Kind.HAN || token.kind === Kind.SYLLABLE) return token.hash + 31 * (tokens[at + 1] as Token).hash;
  return token.to - token.from > 4 && token.kind !== Kind.DIGIT ? token.hash : 0;
}

function sharesTopic(tokens: Token[], { first, next }: Sentence): boolean {
  const own: number[] = [];
  // One bit for each topic, which rules most others out without a search.
  let bits = 0;
  for (let at = first; at < next; at++) {
    const topic = topicOf(tokens, at);
    if (topic === 0) continue;
    own.push(topic);
    bits |= 1 << topic;
  }
  const to = Math.min(tokens.length - 1, next + MAX_NEARBY_TOKENS);
  for (let at = Math.max(0, first - MAX_NEARBY_TOKENS); at < to; at++) {
    if (at >= first && at < next) continue;
    const topic = topicOf(tokens, at);
    if (topic !== 0 && bits & (1 << topic) && own.includes(topic)) return true;
  }
  return false;
}
