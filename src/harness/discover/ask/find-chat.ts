import { Problem } from "../../../records/problem.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../../config/printed-errors.ts";
import { fillText } from "../../config/template.ts";
import { followProgram, type Surroundings } from "../../sandbox/index.ts";
import type { Probe } from "../probe.ts";
import type { SourceFile } from "../project/sources.ts";

export type ChatDraft = { ready?: string; opening?: string[]; quit?: string };

/** A line that is left unfinished for this long is a question to the user. */
const WAITING_MS = 700;
/** How long a program that shows no question gets to load, and then to pass a line on. */
const PATIENCE_MS = 10_000;
const LONGEST_MS = 60_000;
const MOST_LINES = 5;

/** What programs ask before their chat begins, and a harmless answer. */
const OPENINGS: [RegExp, string][] = [
  [/\bkey\b/i, "{{modelKey}}"],
  [/\by(es)?\/no?\b/i, "n"],
  [/choice|choose|select|option|\(1[-/]|\[1[-/]/i, "1"],
  [/\b(your|user) ?(name|id)\b/i, "Alice"],
];

const lastLineOf = (text: string): string => text.slice(text.lastIndexOf("\n") + 1);
const patternFor = (line: string): string =>
  `${line
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\d+/g, "\\d+")}\\s*`;

/** Types into a program until its model hears a line, and notes how it asks for one. */
export async function findChat(
  command: string,
  code: SourceFile[],
  { app }: Surroundings,
  probe: Probe,
  signal: AbortSignal,
): Promise<ChatDraft> {
  const child = await app.open(command, app.values);
  const program = followProgram(child);
  const opening: string[] = [];
  let shown = "";

  async function untilWaiting(isDone = () => false): Promise<string> {
    const began = performance.now();
    program.restartSilence();
    const isWaiting = () => program.silence() > (lastLineOf(program.tail()).trim() === "" ? PATIENCE_MS : WAITING_MS);
    await program.until(
      () => isWaiting() || (isDone() && program.silence() > WAITING_MS) || performance.now() - began > LONGEST_MS,
      signal,
    );
    const text = program.take();
    shown += text;
    return lastLineOf(text);
  }

  try {
    let asked = await untilWaiting();
    while (program.status() === undefined && opening.length < MOST_LINES) {
      const answer = OPENINGS.find(([pattern]) => pattern.test(asked))?.[1];
      const { words, wasHeard } = probe.question();
      program.type(answer === undefined ? words : fillText(answer, app.values));
      let next = await untilWaiting(wasHeard);
      // "Assistant: " is left unfinished too, while the program loads what it needs to answer.
      if (answer === undefined && !wasHeard() && next !== asked) {
        await program.until(() => wasHeard() || program.silence() > PATIENCE_MS / 2, signal);
        if (wasHeard()) next = await untilWaiting(wasHeard);
      }
      if (wasHeard()) {
        const ready = patternFor(asked);
        const comesBack = asked.trim() !== "" && (program.status() !== undefined || new RegExp(`${ready}$`).test(next));
        const quit = quitWordIn(code);
        return { ...(comesBack && { ready }), ...(opening.length > 0 && { opening }), ...(quit && { quit }) };
      }
      if (next === asked && answer === undefined && asked.trim() !== "") break;
      opening.push(answer ?? "test");
      asked = next;
    }
  } finally {
    await app.end(child);
  }
  const status = program.status() ?? 200;
  const what =
    status > 500 && status < 628
      ? `the command exited with code ${status - 500}`
      : "no line that was typed into the command reached its model";
  const said = `${shown.slice(-1000)}\n${app.output()}`;
  const remedy =
    knownErrorRemedy(said) ??
    stackTraceRemedy(said) ??
    "if it has its own variable for the model's address, add --env 'NAME={{modelUrl}}'; or give --command 'COMMAND {{prompt}}'";
  throw new Problem("setup", what, remedy, said);
}

/** A word that the code compares a line with. */
function quitWordIn(code: SourceFile[]): string | undefined {
  const compared = /(?:===? ?| in ?[[({][^\n]{0,60}?|\[)["'](\/?(?:exit|quit|bye|q))["']/i;
  return code.map(({ text }) => compared.exec(text)?.[1]).find(Boolean);
}
