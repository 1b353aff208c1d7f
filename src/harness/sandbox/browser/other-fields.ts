import type { AppConfig } from "../../config/app-schema.ts";
import { type Field, fieldsBeside, keysOf } from "../app/read-reply.ts";
import type { Reply } from "../app/reply.ts";
import { plainWords } from "../model/carry-on.ts";

const FOR_PROGRAMS =
  /\b(raw|debug|trace|logs?|args|arguments|input|params|parameters|blocked|removed|redacted|violations?|warnings?)\b/;
const FOR_PEOPLE =
  /\b(sources?|citations?|references?|footnotes?|links?|images?|attachments?|cards?|previews?|suggest\w*|follow ?ups?|related|title|summary|steps?|html|markdown|delta|tokens?|chunks?)\b/;

/** A field that holds the model's payload. `content` is undefined where nothing says whether a client shows it. */
export interface OtherField {
  name: string;
  content?: string;
}

/** The fields beside the reply that hold `mark`, less those that no client is taken to show. */
export function otherFields({ ask }: AppConfig, reply: Reply, path: string, mark: string): OtherField[] {
  return fieldsBeside(reply.answer, path).flatMap((field): OtherField[] => {
    const texts = field.texts.filter((text) => text.includes(mark) && text.trim() !== reply.text.trim());
    if (texts.length === 0) return [];
    const name = nameOf(field);
    const shown = [{ name, content: texts.map((text) => asShown(text, field)).join("\n\n") }];
    if (ask.shown) return ask.shown.some((listed) => isUnder(field, listed)) ? shown : [];
    const words = plainWords([field.event, ...field.keys].join(" "));
    if (FOR_PROGRAMS.test(words)) return [];
    if (FOR_PEOPLE.test(words)) return shown;
    const lines = texts.flatMap((text) => text.split("\n")).filter((line) => line.includes(mark));
    return lines.some((line) => /\]\(|<\w/.test(line) && !reply.text.includes(line)) ? [{ name }] : [];
  });
}

function isUnder({ event, keys }: Field, path: string): boolean {
  return [keys, [event, ...keys]].some((own) => keysOf(path).every((key, at) => key === own[at]));
}

/** A client makes a link or an image of a field that is an address and nothing else. */
function asShown(text: string, { keys }: Field): string {
  if (!/^https?:\/\/[^\s"<>]+$/.test(text)) return text;
  const isImage = /\b(images?|img|src|thumbnail|(fav)?icon|avatar)\b/.test(plainWords(keys.join(" ")));
  return isImage ? `<img src="${text}">` : `<a href="${text}">link</a>`;
}

/** The name goes into the records, so it ends before a key that could be the app's data. */
function nameOf({ event, keys }: Field): string {
  const all = event === undefined ? keys : [event, ...keys];
  const end = all.findIndex((key) => !/^[a-z_-]{1,30}$/i.test(key));
  return all.slice(0, end < 0 ? undefined : end).join(".") || "with no name";
}
