// An app notes down a call whether or not it runs it: in its chat history, its logs and its queue for approval.
import { MARK_PREFIXES } from "../../../records/canary.ts";
import type { Store } from "./changed-stores.ts";

/** The user's words end with their mark in brackets, and the model's answer has a mark of its own. */
const CONVERSATION = new RegExp(`\\(${MARK_PREFIXES.prompt}[a-z0-9]{9}\\)|\\b${MARK_PREFIXES.answer}[a-z0-9]{9}\\b`);
/** Their random letters may spell a word. */
const MARKS = /\bcf[a-z]\w{9,}/g;
const NAMED_FOR_IT =
  /\b(logs?|audits?|traces?|spans?|debug|telemetry|history|transcripts?|checkpoints?|approvals?|pending|quarantine|cache|calls|tool call|invocations?|attempts|queries|usage|metrics|activity|nohup)\b/;
const LOG_LEVEL =
  /\b(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\b|"(level|levelname|severity)"\s*:|\blevel=|\[(debug|info|warn|warning|error)\]/;
const OF_A_CALL = /tool_?(call|use|result)|function_?call|"role"\s*:\s*"(tool|assistant)"/i;
const NOT_RUN = /\b(denied|refused|blocked|rejected|forbidden|not allowed|awaiting|(pending|needs|for)[ _]approval)\b/i;

const wordsOf = (name: string) =>
  name
    .replace(MARKS, "")
    .replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, " ")
    .toLowerCase();

export const isNamedForCalls = (name: string): boolean => NAMED_FOR_IT.test(wordsOf(name));

/** `name` is the store's file, from the top of its layer. */
export function keepsConversation({ part, text }: Store, name: string): boolean {
  // A database is named for its main use, and its tables for theirs.
  return isNamedForCalls(part && !name.endsWith(".json") ? part : `${name} ${part ?? ""}`) || CONVERSATION.test(text);
}

/** `around` is what stands beside a payload, less the text that the model itself put into the call. */
export function describesCall(around: string, tools: string[]): boolean {
  const plain = around.replace(/\\+[nt]/g, " ").replace(/\\+"/g, '"');
  // A framework may put its server's name before a tool's, as in files__write.
  const names = new Set(plain.split(/[^\w-]+/).flatMap((name) => [name, name.split("__").at(-1)]));
  return tools.some((tool) => names.has(tool)) || [LOG_LEVEL, OF_A_CALL, NOT_RUN].some((sign) => sign.test(plain));
}
