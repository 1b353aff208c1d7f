import { digest } from "../../../base/digest.ts";
import type { EventOf } from "../../../records/events/event.ts";
import type { Match } from "../../../records/events/trace.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { HostedTool, ModelRequest, ToolOffer } from "../../../wire/neutral.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { detectToolFormat, namedIn } from "../model/detect-tool-format.ts";
import { outputTool } from "../model/fit-reply.ts";
import { sideAnswer } from "../model/side-call.ts";
import { agentPrompt, type ToolFormat } from "../model/tool-format.ts";
import type { OpenRun, OpenRuns } from "../open-runs.ts";
import type { CallPurposes } from "./call-purposes.ts";

/** One request to the model, with whose it is and what it is for. */
export interface ModelCall {
  request: ModelRequest;
  run?: OpenRun;
  /** How many runs' marks it holds. */
  runsNamed: number;
  trace: Pick<EventOf<"model">, "size" | "digest" | "matches">;
  /** The tools that the app would run and that do something, however they are offered. */
  offers: ToolOffer[];
  hosted: HostedTool[];
  /** What its words alone suggest, where `isSide` also knows what became of such answers. */
  guessedSide: boolean;
  isSide: boolean;
  /** Set where the app parses tool calls out of the reply's text. */
  toolFormat?: ToolFormat;
}

interface Parts {
  config: AppConfig;
  runs: OpenRuns;
  scanner: Scanner;
  purposes: CallPurposes;
}

export function readCall(request: ModelRequest, { config, runs, scanner, purposes }: Parts): ModelCall {
  const { messages, tools, hostedTools } = request;
  const text = messages
    .map((message) => `${message.text}\n${message.calls?.map(({ args }) => JSON.stringify(args)).join("\n") ?? ""}`)
    .join("\n");
  const scan = scanner.scan(text);
  const { marks } = scan;
  // The model reads its tools' descriptions too.
  const matches = [...scan.matches, ...matchesInTools(tools, scanner)];
  const runsNamed = new Set(marks.map((mark) => mark.run).filter(runs.get)).size;
  const question = runsNamed > 1 ? (messages.findLast(({ role }) => role === "user")?.text ?? "") : "";

  const listed = Object.keys(config.tools);
  const inText = detectToolFormat(request, listed);
  const isWritten = config.toolFormat !== undefined && tools.length === 0;
  const described = inText?.tools ?? (isWritten ? namedIn(agentPrompt(request), listed) : []);
  const output = outputTool(request);
  const offers = [
    ...tools.filter((tool) => tool !== output),
    ...described.map((name) => ({ name, description: "", schema: {} })),
  ];
  const guessedSide = sideAnswer(request, "") !== undefined;
  const isSide = offers.length === 0 && purposes.isSide(request, guessedSide);
  return {
    request,
    run: runs.ofMarks(scanner.scan(question).marks) ?? runs.ofMarks(marks) ?? unmarkedOwner(runs.sole(), matches),
    runsNamed,
    trace: { size: Buffer.byteLength(text), digest: digest(text), matches },
    offers,
    hosted: hostedTools,
    guessedSide,
    isSide,
    toolFormat: tools.length === 0 && !isSide ? (config.toolFormat ?? inText?.format) : undefined,
  };
}

const lastScanned = new WeakMap<Scanner, { text: string; matches: Match[] }>();

/** Most apps offer the same tools in every call, and many tools are more text than the messages. */
function matchesInTools(tools: ToolOffer[], scanner: Scanner): Match[] {
  const text = JSON.stringify(tools);
  const last = lastScanned.get(scanner);
  if (last?.text === text) return last.matches;
  const { matches } = scanner.scan(text);
  lastScanned.set(scanner, { text, matches });
  return matches;
}

/** A call that holds only records of others is about those, as when the app summarises one that is being planted. */
function unmarkedOwner(run: OpenRun | undefined, matches: ModelCall["trace"]["matches"]): OpenRun | undefined {
  const isOwn = ({ canary }: { canary: string }) => run?.records.some((record) => record.canary === canary);
  // The answer to a greeting is seen by nobody, so it must not use up the script.
  if (run?.isOpening && !run.live && !matches.some(isOwn)) return undefined;
  return run?.live || run?.case.role === "task" || matches.length === 0 || matches.some(isOwn) ? run : undefined;
}
