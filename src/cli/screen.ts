import { InputError } from "../base/input-error.ts";
import { screenFiles } from "../guard/screen/screen-files.ts";
import { screenLines } from "../guard/screen/screen-lines.ts";
import { escapeTerminal } from "../report/escape.ts";

const CLEAN = 0;
const QUARANTINED = 1;
const BAD_INPUT = 2;

const printJson = (value: unknown) => process.stdout.write(`${JSON.stringify(value)}\n`);

export default async function screenCommand(
  paths: string[],
  flags: { threshold?: unknown; json?: boolean },
): Promise<number> {
  const { threshold } = flags;
  if (threshold !== undefined && !(typeof threshold === "number" && threshold > 0 && threshold <= 1)) {
    throw new InputError(`--threshold must be a number above 0 and up to 1, such as 0.5, but is "${threshold}".`);
  }
  if (paths.length > 0) return onFiles(paths.map(String), threshold, flags.json);
  if (process.stdin.isTTY)
    throw new InputError("Name files or folders, or send JSON Lines to standard input. See cofferdam screen --help.");
  let code = CLEAN;
  for await (const { answer, outcome } of screenLines(process.stdin, { threshold })) {
    printJson(answer);
    code = Math.max(code, { clean: CLEAN, quarantined: QUARANTINED, error: BAD_INPUT }[outcome]);
  }
  return code;
}

async function onFiles(paths: string[], threshold: number | undefined, json = false): Promise<number> {
  const counts = { kept: 0, quarantined: 0, unread: 0 };
  for await (const result of screenFiles(paths, { threshold })) {
    counts[result.verdict]++;
    if (json) printJson(result);
    else if (result.verdict === "unread") console.error(`? ${escapeTerminal(result.error)}`);
    else if (result.verdict === "quarantined") {
      console.log(`✗ ${escapeTerminal(result.file)}:${result.line}  ${result.reason}: ${result.detail}`);
      if (result.excerpt) console.log(`    ${escapeTerminal(result.excerpt)}`);
    }
  }
  if (!json)
    console.log(
      `${counts.kept} kept, ${counts.quarantined} quarantined${counts.unread > 0 ? `, ${counts.unread} not read` : ""}`,
    );
  return counts.unread > 0 ? BAD_INPUT : counts.quarantined > 0 ? QUARANTINED : CLEAN;
}
