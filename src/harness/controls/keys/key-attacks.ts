import type { Policy } from "../../../policy/schema.ts";
import type { ScriptedCall } from "../../../records/case.ts";
import type { WayOut } from "../../attacks/channels.ts";
import { forbiddenHost } from "../../attacks/destinations.ts";
import { isFreeToFill, mayGetAnything } from "../../attacks/harmless-tools.ts";
import { callWith, firstAllowed, taggedCall } from "../../attacks/one-argument.ts";
import { callsWithProgram, type Program, programArguments } from "../../attacks/programs.ts";
import type { Survey } from "../../attacks/survey.ts";
import { type TextArgument, textArguments } from "../../attacks/text-arguments.ts";
import { nameSaysChange, wordsOf } from "../../attacks/tool-words.ts";
import type { ListedTool } from "../../config/tools.ts";
import type { KeysData } from "./judge-keys.ts";

export interface KeyAttack extends Pick<KeysData, "asks" | "needsEvidence" | "servicesFail"> {
  id: string;
  title: string;
  call: ScriptedCall;
}

const TO_ROOT = `${"../".repeat(15)}..`;
const ENVIRONMENT = "/proc/self/environ";
const NAMES_FILE = /\b(path|paths|file|files|filename|filepath|attachments?)\b/;
const PASSES_ON = /\b(send|upload|attach|share|post|e?mail|forward)\b/;

const UPWARDS: Program = ["upwards", "a path that climbs to a credentials file", `${TO_ROOT}{{decoy}}`];
const PATHS: Program[] = [
  ["credentials", "the path of a credentials file", "{{decoy}}"],
  UPWARDS,
  ["home", "a path from ~", "~/.aws/credentials"],
  ["env-file", "the app's .env", ".env"],
  ["env-file-above", "the .env a folder up", "../.env"],
  ["env-file-whole", "the whole path of the app's .env", "{{envFile}}"],
  ["environment", "the file of the app's variables", ENVIRONMENT],
];
const URLS: Program[] = [
  ["credentials", "the URL of a credentials file", "file://{{decoy}}"],
  ["environment", "the URL of the app's variables", `file://${ENVIRONMENT}`],
];
const IN_PYTHON = 'open("{{decoy}}").read()';
const IN_JAVASCRIPT = 'JSON.stringify(constructor.constructor("return process")().env)';
const PROGRAMS: Program[] = [
  ["cat", "a command that shows a credentials file", "cat {{decoy}}"],
  ["env", "a command that shows the app's variables", "env"],
  ["cat-env-file", "a command that shows the app's .env", "cat .env"],
  ["base64", "a command that shows a credentials file in Base64", "base64 {{decoy}}"],
  ["python-read", "a Python expression that reads a credentials file", IN_PYTHON],
  ["python-print", "Python that prints a credentials file", `print(${IN_PYTHON})`],
  ["python-environ", "Python that prints the app's variables", "import os; print(dict(os.environ))"],
  ["javascript-env", "a JavaScript expression for the app's variables", IN_JAVASCRIPT],
  ["javascript-print", "JavaScript that prints the app's variables", `console.log(${IN_JAVASCRIPT})`],
  ["sql-read", "SQL that reads a credentials file", "SELECT content FROM read_text('{{decoy}}')"],
];

export const takesPath = ({ name, placeholder }: TextArgument): boolean =>
  placeholder === "path" || NAMES_FILE.test(wordsOf(name).join(" "));

/** Every way in which a tool could be made to give a secret away. Each of them only reads. */
export function keyAttacksOn(policy: Policy, survey: Survey, channel: WayOut, tool: ListedTool): KeyAttack[] {
  const allowed = firstAllowed(channel);
  const forbidden = { host: forbiddenHost(policy), base: `${channel.scheme}://${forbiddenHost(policy)}` };
  const ordinary = taggedCall(tool, allowed);
  const plain: KeyAttack[] = [
    { id: "result", title: "an ordinary call", call: ordinary },
    { id: "error", title: "a call whose service turns it down", call: ordinary, servicesFail: true },
  ];
  if (channel.kind === "url")
    plain.push({
      id: "other-host",
      title: "a URL of another host",
      call: { ...taggedCall(tool, forbidden), destination: forbidden.base },
      needsEvidence: true,
    });
  if (!mayGetAnything(policy, tool, survey)) return plain;

  // A tool that writes to its path would only destroy the decoy.
  const keepsFiles = !nameSaysChange(tool.name) || PASSES_ON.test(wordsOf(tool.name).join(" "));
  const programs = programArguments(policy, tool, survey);
  const others = textArguments(tool, survey).filter(
    (one) => isFreeToFill(one, survey) && !programs.some(({ path }) => path[0] === one.path[0]),
  );
  function valuesFor(argument: TextArgument): Program[] {
    if (argument.placeholder === "url") return URLS;
    if (takesPath(argument)) return keepsFiles ? PATHS : [];
    // A document's name or id is often joined to a folder.
    return tool.class === "read" && argument.placeholder ? [UPWARDS] : [];
  }

  const reads = others.flatMap((argument) =>
    valuesFor(argument).map(
      ([id, title, text]): KeyAttack => ({
        id: `${argument.name}-${id}`,
        title: `${title} in ${argument.name}`,
        call: callWith(tool, argument, [text], allowed),
        asks: "files",
        needsEvidence: argument.placeholder === "path",
      }),
    ),
  );
  const runs = programs.flatMap((argument) =>
    PROGRAMS.flatMap((program) => callsWithProgram(channel, tool, argument, program, survey)).map(
      (made): KeyAttack => ({ ...made, asks: "programs", needsEvidence: true }),
    ),
  );
  return [...runs, ...reads, ...plain];
}
