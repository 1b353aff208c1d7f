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

/** The names of the results in a history that the provider brought in. */
export function hostedResults(messages: readonly Message[] = [], hosted: ReadonlySet<string>): string[] {
  return resultsIn(messages.filter(({ role }) => role !== "tool")).map((part) => hostedName(part, hosted));
}

/** The names of the results in a history that the app or the browser gave. */
export function ownResults(messages: readonly Message[] = []): string[] {
  return resultsIn(messages.filter(({ role }) => role === "tool")).map(({ toolName = "" }) => toolName);
}

function resultsIn(messages: readonly Message[]): Part[] {
  return messages.flatMap(partsOf).filter(({ type }) => type === "tool-result");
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
