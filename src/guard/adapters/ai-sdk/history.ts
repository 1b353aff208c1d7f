import type { Conversation } from "../../conversation.ts";
import { noteResult } from "../unguarded.ts";

export interface Part {
  type: string;
  toolName?: string;
  toolCallId?: string;
  approvalId?: string;
  providerExecuted?: boolean;
}

export interface Message {
  role: string;
  content: string | readonly Part[];
}

const partsOf = ({ content }: Message) => (Array.isArray(content) ? (content as readonly Part[]) : []);

/** An MCP server that the provider calls chooses its tools' names, so only a name from the app picks an entry of the policy. */
export function hostedName({ toolName = "" }: Part, offered: ReadonlySet<string>): string {
  return offered.has(toolName) ? toolName : "provider";
}

/** Labels the conversation for the results in a history that came from the provider, or from a tool in `elsewhere`. */
export function noteHistory(
  conversation: Conversation,
  messages: readonly Message[] = [],
  elsewhere: ReadonlySet<string>,
): void {
  const names = messages.flatMap((message) =>
    partsOf(message)
      .filter(
        ({ type, toolName = "" }) => type === "tool-result" && (message.role !== "tool" || elsewhere.has(toolName)),
      )
      .map((part) => hostedName(part, elsewhere)),
  );
  for (const name of new Set(names)) noteResult(conversation, name);
}

/** Whether the history ends with the user's answer about this call. */
export function isAnswered(messages: readonly Message[] = [], toolCallId: string | undefined): boolean {
  const answers = messages
    .slice(-1)
    .flatMap(partsOf)
    .filter(({ type }) => type === "tool-approval-response");
  return messages
    .flatMap(partsOf)
    .filter((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId)
    .some((question) => answers.some(({ approvalId }) => approvalId === question.approvalId));
}
