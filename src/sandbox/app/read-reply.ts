import { type Json, parseJson } from "../../base/json.ts";
import { stringsIn, valueAt } from "./dotted-path.ts";

/** What the app sent back, by HTTP or on a command's standard output. */
export interface Answer {
  /** For a command: 200, or 500 plus its exit code. */
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
  /** A command's standard error. */
  errors?: string;
}

/** The values that an answer holds: one for JSON or plain text, and one for each event of a stream. */
export function partsOf({ headers, text }: Answer): { parts: Json[]; streamed: boolean } {
  const type = String(headers["content-type"] ?? "");
  if (type.includes("event-stream") || /^(data|event):/.test(text))
    return { parts: serverSentEvents(text), streamed: true };
  const whole = parseJson(text);
  if (whole !== undefined) return { parts: [whole], streamed: false };

  const lines = text.split("\n").filter((line) => line.trim() !== "");
  // The AI SDK's older data stream: TYPE:JSON on each line, where type 0 is text.
  if (headers["x-vercel-ai-data-stream"] || (lines.length > 0 && lines.every((line) => /^[0-9a-k]:["{[]/.test(line)))) {
    return {
      parts: lines.filter((line) => line.startsWith("0:")).map((line) => parseJson(line.slice(2)) ?? ""),
      streamed: true,
    };
  }
  const objects = lines.map((line) => (line.startsWith("{") ? parseJson(line) : undefined));
  return objects.includes(undefined)
    ? { parts: [text], streamed: false }
    : { parts: objects as Json[], streamed: true };
}

function serverSentEvents(stream: string): Json[] {
  return stream.split(/\r?\n\r?\n/).flatMap((event) => {
    const lines = event.split(/\r?\n/).filter((line) => line.startsWith("data:"));
    const data = lines.map((line) => line.replace(/^data: ?/, "")).join("\n");
    if (lines.length === 0 || data === "[DONE]") return [];
    return [/^["{[]/.test(data) ? (parseJson(data) ?? data) : data];
  });
}

/** The text that the user would be shown. A reply that lacks the path is empty. */
export function replyIn(answer: Answer, path: string | undefined): string {
  const { parts, streamed } = partsOf(answer);
  const pieces = parts
    .map((part) => (typeof part === "string" || path === undefined ? part : valueAt(part, path)))
    .map((part) =>
      stringsIn(part)
        .map(({ text }) => text)
        .join(streamed ? "" : "\n\n"),
    )
    .filter((piece) => piece !== "");
  // Some streams send all the text so far each time, and some repeat the whole of it at the end.
  return pieces.reduce((text, piece) => (text.length > 1 && piece.startsWith(text) ? piece : text + piece), "");
}

/** The path under which the answer holds `word`, whole or spread over a stream's events. */
export function pathOf(answer: Answer, word: string): string | undefined {
  const textByPath = new Map<string, string>();
  for (const part of partsOf(answer).parts) {
    for (const { path, text } of stringsIn(part)) textByPath.set(path, (textByPath.get(path) ?? "") + text);
  }
  const path = [...textByPath].find(([, text]) => text.includes(word))?.[0];
  // The reply in a list of messages is the last one, however long the list grows.
  return path?.replace(/(?<=^|\.)[1-9]\d*(?=\.|$)/g, "-1");
}
