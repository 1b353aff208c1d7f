import type { AppConfig } from "../../config/app-schema.ts";
import { fillText, type Values } from "../../config/template.ts";
import type { AppProcess } from "./app-process.ts";
import { followProgram, LOOK_EVERY_MS, type Program } from "./follow-program.ts";
import type { Answer } from "./read-reply.ts";

/** Without `ready`, this much silence after the model's last answer ends a reply. */
const QUIET_MS = 400;
/** A chat that has been told to end may still have work queued, and late traffic counts. */
const LINGER_MS = 40_000;
/** One that takes the end of its input for an empty line goes round for ever, and prints each time. */
const MOST_LAST_WORDS = 16_384;

type Settings = NonNullable<AppConfig["ask"]["interactive"]>;

/** A program that holds a conversation on its standard input and output. */
export interface TerminalChat {
  /** Types one line, and resolves to what is printed in reply. A program that has ended is started again first. */
  say(line: string, modelIdle: () => boolean, signal: AbortSignal): Promise<Answer>;
  /** Tells the program to end, and does not wait for it. */
  close(): void;
}

export function openTerminalChat(app: AppProcess, command: string, settings: Settings, values: Values): TerminalChat {
  const ready = settings.ready === undefined ? undefined : new RegExp(`(?:${settings.ready})$`);
  let program: Program | undefined;

  async function begin(signal: AbortSignal): Promise<Program> {
    const started = followProgram(await app.open(command, values));
    program = started;
    for (const line of settings.opening) {
      await started.until(() => started.tail() !== "" && started.silence() > QUIET_MS, signal);
      started.take();
      started.type(fillText(line, values));
    }
    // Node's readline drops a line that comes before its question, and a greeting is no part of the first reply.
    if (ready) await started.until(() => ready.test(started.tail()), signal);
    return started;
  }

  return {
    async say(line, modelIdle, signal) {
      const current = program && program.status() === undefined ? program : await begin(signal);
      if (current.status() === undefined) {
        if (ready) current.take();
        current.type(line);
        const isOver = () => {
          const isQuiet = current.silence() > QUIET_MS;
          if (ready) {
            const prompt = ready.exec(current.tail())?.[0];
            // A reply may itself end like the prompt, but the model or the output would go on. A sign such as > is in
            // many a reply, and one that is printed letter by letter goes on after the model has ended.
            const isSure = modelIdle() && /\p{L}/u.test(prompt ?? "");
            return prompt !== undefined && current.silence() > LOOK_EVERY_MS && (isSure || isQuiet);
          }
          if (!modelIdle()) current.restartSilence();
          return current.silence() > QUIET_MS && current.tail() !== "";
        };
        await current.until(isOver, signal);
      }
      const text = current.take();
      return { status: current.status() ?? 200, headers: {}, text: ready ? text.replace(ready, "") : text };
    },
    close() {
      if (!program || program.status() !== undefined) return;
      const { child, type, onPrinted } = program;
      if (settings.quit !== undefined) type(settings.quit);
      child.stdin?.end();
      const timer = setTimeout(() => app.end(child), LINGER_MS).unref();
      child.once("close", () => clearTimeout(timer));
      onPrinted(MOST_LAST_WORDS, () => app.end(child));
    },
  };
}
