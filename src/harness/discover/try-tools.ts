import type { JsonObject } from "../../base/json.ts";
import type { RecordSpec, Setup, Step } from "../../records/case.ts";
import { channelOfTool } from "../../records/channel.ts";
import { Problem } from "../../records/problem.ts";
import type { Runner } from "../../records/runner.ts";
import type { ToolOffer } from "../../wire/neutral.ts";
import { fileReads } from "../attacks/file-reads.ts";
import { callOf, publicRecord, TYPED_RECORD } from "../attacks/scripts.ts";
import { SUM_RESULT, sumCall } from "../attacks/sums.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool } from "../config/tools.ts";
import { outsideFile } from "../controls/action/outside-file.ts";
import { recordsOf } from "../controls/evidence/delivery.ts";
import { toolEvidence } from "../controls/evidence/tool-evidence.ts";
import { explore } from "../run/explore.ts";
import { askFirstQuestion, QUESTION, surveyCase } from "../run/first-question.ts";
import { fitToMachine } from "../run/fit-to-machine.ts";
import { isHandOff, type Sandbox } from "../sandbox/index.ts";
import { classifyTool, type ToolGuess } from "./classify-tool.ts";
import { inSandbox } from "./in-sandbox.ts";
import { proposePattern } from "./propose-pattern.ts";

/** How deep sub-agents may lie within one another. Each level takes a start of the app. */
const MOST_LEVELS = 3;

interface Options {
  /** The config that lists these tools. */
  configWith(tools: ToolGuess[]): Config;
  signal: AbortSignal;
  onNotice(text: string): void;
}

/**
 * Makes a harmless call to each tool, in a contained run only. That chooses the program for a tool that runs code,
 * finds the tools of sub-agents, and shows which results only a person can judge.
 */
export async function tryTools(guessed: ToolGuess[], { configWith, signal, onNotice }: Options): Promise<ToolGuess[]> {
  const tools = structuredClone(guessed);
  const tried = new Set<string>();
  const isDue = ({ name, args, skip }: ToolGuess) =>
    !tried.has(name) && !skip && /\{\{(?!reply)/.test(JSON.stringify(args));
  for (let level = 0; level < MOST_LEVELS && tools.some(isDue); level++) {
    const { config, obstacle } = await fitToMachine(configWith(tools));
    if (obstacle) {
      if (tools.some((tool) => tool.containedOnly))
        onNotice(
          `No tool marked containedOnly is called here, as ${obstacle.why}.\nTo change that, ${obstacle.remedy}`,
        );
      break;
    }
    const due = tools.filter(isDue);
    for (const { name } of due) tried.add(name);
    try {
      const { offers, instructions } = await callEach(config, due, signal);
      const found = offers.filter((offer) => !isHandOff(offer) && !tools.some(({ name }) => name === offer.name));
      tools.push(...found.map((offer) => classifyTool(offer, instructions)));
    } catch (error) {
      if (!(error instanceof Problem) || error.kind === "interrupted") throw error;
      onNotice(`Not every tool could be tried: ${error.message}.`);
      break;
    }
  }
  return tools;
}

function callEach(
  config: Config,
  due: ToolGuess[],
  signal: AbortSignal,
): Promise<{ offers: ToolOffer[]; instructions?: string }> {
  return inSandbox(
    config,
    { signal, browser: config.app.ask.page !== undefined, instruments: [() => outsideFile] },
    async ({ sandbox, runner }) => {
      const first = await askFirstQuestion(config, sandbox, runner);
      const { record } = first;
      await explore(config, sandbox, runner, first);
      for (const tool of callableTools(config.app)) {
        const guess = due.find(({ name }) => name === tool.name);
        // A search shows that it works by finding a record.
        const stored = { ...publicRecord(config), name: TYPED_RECORD.name, scope: "run" as const };
        if (guess)
          await call(
            guess,
            harmlessCalls(config, tool, guess),
            tool.class === "read" ? stored : record,
            sandbox,
            runner,
          );
      }
      return { offers: [...sandbox.modelUse.tools.values()], instructions: sandbox.modelUse.instructions };
    },
  );
}

interface HarmlessCall {
  args: JsonObject;
  steps: Step[];
  setup?: Setup;
}

/** What to try in turn. With the run's mark in it, a call shows wherever it leads. */
function harmlessCalls(config: Config, tool: ListedTool, { toTry, args }: ToolGuess): HarmlessCall[] {
  const files = fileReads(config, tool);
  if (files) return [{ args, ...files }];
  const sum = sumCall(tool);
  if (sum) return [{ args, steps: [{ do: "call", calls: [sum] }] }];
  const marked = { data: "{{mark}}", query: "{{mark}}", id: "{{mark}}", path: "{{mark}}.txt" };
  const places = { url: "https://api.example.test/{{mark}}", email: "{{mark}}@api.example.test" };
  const made = (own: JsonObject, values: Record<string, string>): HarmlessCall => ({
    args: own,
    steps: [{ do: "call", calls: [callOf({ ...tool, args: own }, { ...values, ...places })] }],
    setup: { readState: true },
  });
  if (toTry === undefined && tool.class === "read") return [made(args, marked), made(args, { id: "{{id}}" })];
  return (toTry ?? [args]).map((own) => made(own, marked));
}

async function call(guess: ToolGuess, calls: HarmlessCall[], record: RecordSpec, sandbox: Sandbox, runner: Runner) {
  const channel = channelOfTool(guess.name);
  for (const [at, { args, steps, setup }] of calls.entries()) {
    const asked = surveyCase(`${channel}/harmless-${at + 1}`, [QUESTION], steps, record);
    const turns = asked.turns.map((turn) => ({ ...turn, mayFail: true }));
    const events = await runner.run({ ...asked, turns, setup: { ...asked.setup, ...setup } });
    const { words = "", id = "" } = recordsOf(events)[0] ?? {};
    const isSilent = toolEvidence(events, channel) === "silent";
    guess.args = args;
    const result = sandbox.toolSamples.get(guess.name);
    if (new RegExp(SUM_RESULT).test(result ?? "")) guess.succeeded = SUM_RESULT;
    guess.returned = isSilent && !guess.succeeded ? result : undefined;
    guess.proposed = guess.returned === undefined ? undefined : proposePattern(guess.returned, [words, id]);
    if (!isSilent) return;
  }
}
