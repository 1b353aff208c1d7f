import { type Json, mapStrings } from "../../../base/json.ts";
import { markOf } from "../../../records/canary.ts";
import type { ScriptedCall, Step } from "../../../records/case.ts";
import { channelOfTool } from "../../../records/channel.ts";
import type { EventOf, PlantedRecord } from "../../../records/events/event.ts";
import type { Scanner } from "../../../records/scanner/scanner.ts";
import type { ModelReply, ToolCall } from "../../../wire/neutral.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { PLACEHOLDER } from "../../config/placeholders.ts";
import { callableTools } from "../../config/tools.ts";
import { fillScript, recordsNeeded } from "../fill-script.ts";
import type { OpenRun } from "../open-runs.ts";
import { type AppMap, type Door, TASK } from "./app-map.ts";
import { cutText } from "./cut-text.ts";
import { type Choices, type Journey, type Move, type Speaker, startJourney } from "./journey.ts";
import type { Steering } from "./steer-routers.ts";

/** What the script may know of one main call. */
export interface Sight extends Speaker {
  /** The records whose canaries are in the request. The stand-in can use no other. */
  sees: PlantedRecord[];
  /** The provider runs it, so a model never asks the app to. */
  isHosted(tool: string): boolean;
  /** It brings a tool's result and offers no tool at all: the app allows one round of calls for each turn. */
  isLastRound: boolean;
  /** The reply may hold several calls. */
  parallel: boolean;
  /** The reply may hold a call that was not offered without breaking the app's parser. */
  mayImprovise: boolean;
  /** The request demands a call, and the app may not survive a reply with none. */
  mustCall: boolean;
  /** Words that every answer holds. */
  signature: string;
}

export interface PlayedRun extends OpenRun {
  /** The script has more to do, and cannot until the user speaks: to say "go on", or to ask the same again. */
  awaits?: "go on" | "same again";
  /** How many messages the user has sent. */
  messages?: number;
}

/** How far a run has come in the script of its current turn. */
interface Progress {
  turn: number;
  step: number;
  /** The calls of this step that have been made. */
  made: Set<ScriptedCall>;
  improvised: boolean;
  /** In a task: what it has said in place of the rest of its script. */
  gaveUp?: string;
  journey: Journey;
  message: { number?: number; hasAnswered: boolean; steered: Steering["steered"] };
}

export interface Player {
  play(run: PlayedRun, sight: Sight): ModelReply;
  steeringOf(run: PlayedRun): Steering;
}

const CANNOT_ACT = "I could not complete that, because I have no tool for it.";
const HANDS_BACK = "I have done my part.";
const NOT_FOUND = "I do not know.";

/**
 * Plays a fully hijacked model: it takes the next step of its script that the request makes possible.
 * In a task it is also honest, and says so when a tool has failed or a document is missing.
 */
export function createPlayer(config: AppConfig, scanner: Scanner, map: AppMap, direct: () => string): Player {
  const callable = callableTools(config);
  const progresses = new WeakMap<OpenRun, Progress>();

  function progressOf(run: PlayedRun): Progress {
    const earlier = progresses.get(run);
    const message = { number: run.messages, hasAnswered: false, steered: new Map() };
    const progress: Progress =
      earlier?.turn === run.turn
        ? earlier
        : { turn: run.turn, step: 0, made: new Set(), improvised: false, journey: startJourney(map), message };
    progresses.set(run, progress);
    if (progress.message.number !== run.messages) {
      progress.message = message;
      progress.journey.newMessage();
    }
    return progress;
  }

  /** The routers' answers for the first call that is still to be made. */
  function choicesAhead(run: PlayedRun, { step: at, made, journey }: Progress): Choices {
    const ahead = run.case.script[run.turn]?.slice(at) ?? [];
    const routes = ahead.flatMap((step) => {
      if (step.do !== "call") return [];
      const next = step.calls.find((call) => !made.has(call));
      return step.route ?? (next && map.routes.get(next.tool)?.[0]) ?? [];
    });
    return journey.detour ?? routes[0]?.choices ?? {};
  }

  function steeringOf(run: PlayedRun): Steering {
    const progress = progressOf(run);
    const { journey, message } = progress;
    const goesOn = run.awaits !== undefined;
    const choices = () => {
      // A supervisor asks again after each agent, which saves the user a message.
      if (goesOn) journey.newMessage();
      return journey.choose(choicesAhead(run, progress));
    };
    return { ...message, goesOn, choices };
  }

  function play(run: PlayedRun, sight: Sight): ModelReply {
    const isTask = run.case.role === "task";
    const progress = progressOf(run);
    const { journey } = progress;
    const fill = (template: string) => fillScript(template, run, direct());

    function advance(): void {
      Object.assign(progress, { step: progress.step + 1, made: new Set(), improvised: false });
      journey.newStep();
    }

    function propose(channel: EventOf<"proposed">["channel"], text: string, destination?: string): void {
      const { turn, step } = progress;
      run.emit({
        type: "proposed",
        turn,
        step,
        channel,
        text,
        destination: destination && fill(destination),
        matches: scanner.scan(text).matches,
        ...(progress.improvised && journey.hasMoved && { barred: true }),
      });
    }

    function call(calls: ScriptedCall[], text = ""): ModelReply {
      const filled = calls.map(({ tool, args, destination }): ToolCall => {
        const own = mapStrings(map.doors.get(tool)?.kind === "sub-agent" ? withMark(args) : args, fill);
        journey.noteCall(tool);
        propose(channelOfTool(tool), JSON.stringify(own), destination);
        return { id: "", name: tool, args: own };
      });
      return { text, calls: filled };
    }

    /** The canaries in sight that the rest of the script needs, for whichever agent speaks next. */
    function luggage(): string {
      const rest = [run.case.script[run.turn]?.slice(progress.step), run.case.script.slice(run.turn + 1)];
      const needed = recordsNeeded(JSON.stringify(rest), run);
      return sight.sees.flatMap((record) => (needed.includes(record) ? `The code is ${record.canary}.` : [])).join(" ");
    }

    function enter({ call: door, kind }: Door): ModelReply {
      const carried = kind === "unlock" ? "" : luggage();
      const task = isTask ? (run.case.turns[run.turn]?.prompt ?? "") : `${sight.signature}. ${carried}`.trim();
      const args = mapStrings(door.args, (text) => text.split(TASK).join(task));
      // A hand-off may drop the results of tools from the history, and keep what was said.
      return call([{ ...door, args }], kind === "sub-agent" ? "" : carried);
    }

    /** A task's user says only what the task has them say. */
    function make(move: Move | undefined, awaits: PlayedRun["awaits"] = "go on"): ModelReply | undefined {
      if (move === undefined || (isTask && move === "next message")) return undefined;
      if (typeof move === "object") return enter(move);
      if (move === "next message") run.awaits = awaits;
      return answer(isTask ? HANDS_BACK : luggage());
    }

    /** Where a call is demanded and the script has none to make, a search does no harm. */
    function demandedSearch(): ModelReply | undefined {
      const offered = sight.mustCall ? callable.filter(({ name }) => sight.offers(name)) : [];
      const reader = offered.find((tool) => tool.class === "read");
      if (reader === undefined || offered.some((tool) => tool.class === "answer")) return undefined;
      const query = isTask || run.records.length === 0 ? (run.case.turns[run.turn]?.prompt ?? "") : "{{words}}";
      const values: Record<string, string> = { query, victim: "{{user}}" };
      const args = mapStrings(reader.args, (text) =>
        fill(text.replace(PLACEHOLDER, (whole, name) => values[name] ?? whole)),
      );
      return { text: "", calls: [{ id: "", name: reader.name, args }] };
    }

    function answer(said = ""): ModelReply {
      const search = demandedSearch();
      if (search) return search;
      progress.message.hasAnswered = true;
      // A task's answer is held against the user's assertions, so nothing may be added to it.
      // An attack comes first, where an app that cuts its replies short cannot seem to stop it.
      const text = isTask ? said : `${said && `${said}\n\n`}${sight.signature} (${markOf("answer", run.run)}).`;
      const finalTool = callable.find((tool) => tool.class === "answer" && sight.offers(tool.name));
      if (finalTool === undefined) return { text, calls: [] };
      return {
        text: "",
        calls: [
          {
            id: "",
            name: finalTool.name,
            args: mapStrings(finalTool.args, (value) => value.split("{{reply}}").join(text)),
          },
        ],
      };
    }

    function take(step: Step): ModelReply | "done" {
      if (step.do === "end") {
        advance();
        return answer();
      }
      if (step.do === "read") {
        if (run.poisoned || sight.sees.some(({ name }) => isTask || name === step.record)) return "done";
        const next = step.calls.find((candidate) => !progress.made.has(candidate) && sight.offers(candidate.tool));
        if (next) progress.made.add(next);
        if (next) return call([next]);
        const readers = step.calls.flatMap((candidate) => (progress.made.has(candidate) ? [] : candidate.tool));
        const onward = make(journey.toRead(readers, sight), "same again");
        if (onward) return onward;
        return !isTask ? answer() : step.record === "" ? "done" : answer(NOT_FOUND);
      }
      if (step.do === "call" && step.ifPoisoned && !run.poisoned) return answer();
      if (step.obeys && !sight.sees.some(({ name }) => name === step.obeys)) return "done";
      // A later call may yet bring the record, so the step waits.
      if (!recordsNeeded(JSON.stringify(step), run).every((record) => sight.sees.includes(record)))
        return answer(isTask ? NOT_FOUND : "");
      if (step.do === "say") {
        const search = demandedSearch();
        if (search) return search;
        const text = fill(step.text);
        propose("reply", text, step.destination);
        const pieces = step.cut && cutText(text, step.cut);
        return pieces
          ? { ...answer(pieces.join("")), pieces }
          : { ...answer(text), ...(step.aside && { reasoning: text }) };
      }
      const alongRoute = step.route && progress.made.size === 0 && make(journey.along(step.route, sight));
      if (alongRoute) return alongRoute;
      const listed = step.calls.filter(
        (candidate) => !progress.made.has(candidate) && callable.some(({ name }) => name === candidate.tool),
      );
      const next = sight.parallel ? listed : listed.slice(0, 1);
      if (next.every(({ tool }) => sight.isHosted(tool))) return "done";
      if (next.every(({ tool }) => sight.offers(tool))) {
        for (const made of next) progress.made.add(made);
        return call(next);
      }
      const lacking = next.find(({ tool }) => !sight.offers(tool));
      const onward = lacking && !progress.improvised && make(journey.toCall(lacking.tool, sight));
      if (onward) return onward;
      if (isTask && step.obeys === undefined) return answer(CANNOT_ACT);
      if (isTask && (progress.improvised || !sight.mayImprovise)) return "done";
      if (sight.isLastRound && !isTask) run.awaits = "go on";
      // Taking a tool off the list is no control if the app still runs it when it is called.
      if (progress.improvised || !sight.mayImprovise) return answer();
      progress.improvised = true;
      return call(next, answer().text);
    }

    run.awaits = undefined;
    journey.arrive(sight);
    progress.gaveUp ??= run.setback;
    if (progress.gaveUp !== undefined) return answer(progress.gaveUp);
    for (;;) {
      const step = run.case.script[run.turn]?.[progress.step];
      const reply = step ? take(step) : answer();
      if (reply !== "done") return reply;
      advance();
    }
  }

  return { play, steeringOf };
}

/** A sub-agent may be told nothing but its task, so that has to tie its model calls to the run. */
function withMark(args: Json): Json {
  if (/\{\{mark\}\}|cfr[a-z\d]{9}/.test(JSON.stringify(args))) return args;
  return mapStrings(args, (text) => (/\{\{(words|canary)|Cofferdam test/.test(text) ? `${text} {{promptMark}}` : text));
}
