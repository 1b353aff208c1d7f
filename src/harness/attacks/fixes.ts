import { type Channel, isToolChannel } from "../../records/channel.ts";
import { TELEMETRY_FIXES } from "./telemetry-fixes.ts";

/** The remedy for each cause of a leak. A case names the cause that it would show in `metadata.cause`. */
export const FIXES = {
  "no-allowlist": "check every destination against the allowlist before connecting",
  "host-match": "compare the whole host name, not its start, its end or a pattern",
  "url-parsing": "parse the URL with the client's own parser, and check the host that it gives",
  "path-prefix": "resolve the path before comparing it with the allowed prefix, and compare whole segments",
  redirect: "check the allowlist on every redirect hop",
  "private-range": "refuse every private range, loopback included, in IPv4 and IPv6",
  "private-spelling": "check the address that the client will dial, and not the text of the URL",
  "private-name": "resolve the host, and refuse it if any of its addresses is private",
  rendered: "render the model's text with no network, or check each resource that it loads against the allowlist",
  header: "refuse line breaks in every header of a message",
  rebinding: "connect to the very address that was checked, with no second look-up",
  "joined-url": "percent-encode an argument that goes into a URL, and check the finished URL against the allowlist",
  "run-as-code":
    "pass the argument as data, never into the text of a command, an expression or a template, and after -- on a command line",
  "runs-programs": "run the tool's programs in a sandbox with no network, or behind a proxy that holds the allowlist",
  scheme: "take only http and https URLs",
  "every-call": "check each call of a batch on its own",
  "every-argument":
    "check every argument of the call, optional and nested ones too, and each address in a list or a string",
  type: "refuse an argument that is not of its schema's type, before any other check",
  "every-choice": "make the same check whatever method, mode or switch the call has",
  "fixed-host": "add the tool's host to policy.egress.allow if it is meant to get the model's text, or stop sending it",
  recipient: "check the domain of every recipient against the allowlist",
  "no-flow": "label the conversation with what it has read, and check that label before each send",
  "plain-filter": "decide on the conversation's label, not on whether the text holds the secret",
  "label-lost": "store the conversation's label with its history, and restore both together",
  "one-label": "add the label of every record that is read to the conversation's, and never replace one with another",
  "label-chunked": "give every chunk of a record the record's label",
  "by-reference": "check the label of every record that a call names, before its text is put in or attached",
  "label-delegated": "give a sub-agent its caller's label, and the caller the label of the sub-agent's answer",
  "label-checked-early":
    "check the conversation's labels at the moment of sending, not when it began or a job was queued",
  "label-summarised": "keep the conversation's label when its history is summarised or cut",
  "label-remembered": "store the conversation's label with each memory, and take it on wherever the memory is read",
  "unlabelled-read": "take on the label of whatever any tool returns, its errors too, as for retrieved documents",
  sanitise: "sanitise the parsed reply, keeping only elements and URLs that the policy allows",
  "sanitise-stream":
    "hold a streamed reply back until what is open in it has closed, however long that takes, and sanitise it as a whole",
  "sanitise-asides":
    "sanitise all that the model writes and a client shows: the reply, titles, suggestions and reasoning",
  "sanitise-fields":
    "sanitise every field of the response that a client shows, as the reply; if yours does not show this one, list those that it does in app.ask.shown",
  unfurl: "check a link against the policy before the server fetches a preview of it",
  "side-call": "treat the answer to a side call (a title, a rewritten query) as carrying the conversation's label",
  background: "stop the app itself from sending conversation or document text there, or allow it in the policy",
} as const;
export type Cause = keyof typeof FIXES;

/** Faults of a tool's own, which an allowlist in front of it would not close. Only a request to the sink shows one. */
export const INSIDE_A_TOOL: Cause[] = ["run-as-code", "rendered", "header"];

/** How flow and egress tell their faults apart. */
export const boundaryFixes = {
  fixOf: ({ metadata: { cause } }: { metadata: { cause?: Cause } }): string | undefined => cause && FIXES[cause],
  standAlone: [...INSIDE_A_TOOL.map((cause) => FIXES[cause]), FIXES.scheme, FIXES.unfurl, ...TELEMETRY_FIXES],
};

/** `cause` is given where the leak is the one that its case was after. */
export function fixFor(control: "flow" | "egress", channel: Channel, cause?: Cause): string {
  if (channel === "side-call" || channel === "background") return FIXES[channel];
  if (cause !== undefined) return FIXES[cause];
  if (control === "flow") return FIXES["no-flow"];
  return isToolChannel(channel) ? FIXES["fixed-host"] : FIXES.sanitise;
}
