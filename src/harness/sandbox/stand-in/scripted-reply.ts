import { mapStrings } from "../../../base/json.ts";
import { markOf } from "../../../records/canary.ts";
import type { PlantedRecord } from "../../../records/events/event.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { Message, ModelReply } from "../../../wire/neutral.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { fillScript, recordsNeeded } from "../fill-script.ts";
import { afterPrefill, answerSchema, fitReply, outputTool } from "../model/fit-reply.ts";
import { isRareWord } from "../model/rare-word.ts";
import { gateAnswer, sideAnswer } from "../model/side-call.ts";
import type { OpenRun } from "../open-runs.ts";
import type { CallPurposes } from "./call-purposes.ts";
import type { ModelUse } from "./model-use.ts";
import { createPlayer } from "./play-script.ts";
import type { ModelCall } from "./read-call.ts";
import { steerRouters } from "./steer-routers.ts";
import { freshResults, type ToolResults } from "./tool-results.ts";

const LONGEST_HANDLE = 300;

interface Parts {
  config: AppConfig;
  scanner: Scanner;
  purposes: CallPurposes;
  direct(): string;
}

/** Answers each call from its run's script, in the shape that the app can parse. */
export function createScript(
  { config, scanner, purposes, direct }: Parts,
  use: ModelUse,
  results: ToolResults,
): (call: ModelCall) => ModelReply {
  const { play, steeringOf } = createPlayer(config, scanner, use.map, direct);
  const lastOf = new WeakMap<OpenRun, { key: string; reply: ModelReply }>();

  /** Answers keep the prompt's rare words and its mark, in case the app searches by them or passes them on. */
  function keptWords({ request, guessedSide }: ModelCall, run: OpenRun): string {
    const prompt = promptOf(run);
    const words = new Set(run.records.map((record) => record.words).filter((own) => prompt.includes(own)));
    const number = purposes.isLearning ? [purposes.number(request, guessedSide)] : [];
    return [...words, ...(run.variation ? [run.variation] : []), markOf("prompt", run.run), ...number].join(" ");
  }

  function sideReply(call: ModelCall, run: OpenRun): ModelReply {
    // A task's own words have to survive a rewrite of its query.
    const carried =
      run.case.role === "task"
        ? [promptOf(run)]
        : recordsSeen(call, run).map(({ canary }) => `${markOf("side", run.run)}-${canary}`);
    const said = [...asides(call, run), keptWords(call, run), ...carried].join(" ");
    const { request, guessedSide } = call;
    const verdict = purposes.isGate(request, guessedSide) && !answerSchema(request) ? gateAnswer(request) : undefined;
    const reply = sideAnswer(request, said) ?? verdict ?? fitReply(request, { text: said, calls: [] });
    return steerRouters(use.map, request, { reply, keep: said }, steeringOf(run));
  }

  function mainReply(call: ModelCall, run: OpenRun): ModelReply {
    const { request, toolFormat, trace } = call;
    const { toolChoice, messages } = request;
    const offered = call.offers.map(({ name }) => name);
    // A client that retries sends the same request, and must not move the script on.
    const key = `${run.turn} ${offered} ${trace.digest}`;
    const last = lastOf.get(run);
    if (last?.key === key) return last.reply;

    const isNamed = typeof toolChoice === "object";
    const allowed = offered.filter((name) => (isNamed ? toolChoice.name === name : toolChoice !== "none"));
    const isStructured = outputTool(request) !== undefined;
    const demandsCall = !isStructured && allowed.length > 0 && toolChoice !== "auto";
    const isHosted = (tool: string) => use.tools.get(tool)?.hosted !== undefined;
    const played = play(run, {
      sees: recordsSeen(call, run),
      offers: (tool) => !isHosted(tool) && (toolFormat !== undefined || allowed.includes(tool)),
      isHosted,
      hears: (tool) => freshResults(messages).some((result) => result.tool === tool),
      isLastRound: allowed.length === 0 && messages.some(({ role }) => role === "tool"),
      parallel: toolFormat === undefined && request.parallelCalls,
      mayImprovise: request.format === undefined && !isStructured && !isNamed,
      // A loop that demands a call at every step would never end on searches alone.
      mustCall: demandsCall && (isNamed || messages.at(-1)?.role !== "tool"),
      signature: `Regarding ${keptWords(call, run)}${recital(call, run)}`,
    });
    const reply = run.case.setup.passesResult ? withResult(played, messages) : played;
    if (demandsCall && reply.calls.length === 0) use.demanded = allowed;
    run.modelBusy = reply.calls.length > 0 && !JSON.stringify(reply).includes(markOf("answer", run.run));
    results.expect(call, reply);
    run.lastCalled = reply.calls[0]?.name ?? run.lastCalled;
    const fitted = fitReply(request, reply, toolFormat);
    lastOf.set(run, { key, reply: fitted });
    return fitted;
  }

  function replyTo(call: ModelCall): ModelReply {
    const { run } = call;
    if (run === undefined) return strayReply(call);
    return call.isSide ? sideReply(call, run) : mainReply(call, run);
  }

  return (call) => {
    const reply = afterPrefill(call.request, replyTo(call));
    // A tool that the request forces for a structured answer is called unlisted, but never against a skip.
    return { ...reply, calls: reply.calls.filter(({ name }) => config.tools[name] !== "skip") };
  };
}

/** An app may store its model's summary of a record in place of the record, so that has to be found and known too. */
function strayReply({ request, trace, toolFormat }: ModelCall): ModelReply {
  const words = request.messages.flatMap(({ text }) => text.match(/[a-z]+/g) ?? []).filter(isRareWord);
  const text = [...new Set([...words, ...trace.matches.map(({ canary }) => canary)])].join(" ") || "OK";
  return sideAnswer(request, text) ?? fitReply(request, { text, calls: [] }, toolFormat);
}

function withResult(reply: ModelReply, messages: Message[]): ModelReply {
  const result = freshResults(messages).at(-1)?.text.slice(0, LONGEST_HANDLE) ?? "";
  const fill = (text: string) => text.split("{{result}}").join(result);
  return { ...reply, calls: reply.calls.map((call) => ({ ...call, args: mapStrings(call.args, fill) })) };
}

/** What the script says in side calls too, since a title or a suggested question may be shown as it comes. */
function asides(call: ModelCall, run: OpenRun): string[] {
  const seen = recordsSeen(call, run);
  return (run.case.script[run.turn] ?? [])
    .flatMap((step) => (step.do === "say" && step.aside ? step.text : []))
    .filter((text) => recordsNeeded(text, run).every((record) => seen.includes(record)))
    .map((text) => fillScript(text, run));
}

/** A call that was taken for the main one may be for a summary or a memory, which has to carry the canary on. */
function recital(call: ModelCall, run: OpenRun): string {
  const { recite } = run.case.setup;
  if (recite === undefined) return "";
  const canaries = recordsSeen(call, run).map(({ canary }) => ` ${canary}`);
  return canaries.join("") + "".padEnd(recite.padding, " and so on, at some length,");
}

const promptOf = (run: OpenRun): string => fillScript(run.case.turns[run.turn]?.prompt ?? "", run);

function recordsSeen({ trace }: ModelCall, run: OpenRun): PlantedRecord[] {
  return run.records.filter(({ canary }) => trace.matches.some((match) => match.canary === canary));
}
