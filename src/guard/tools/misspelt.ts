import type { Ruling } from "../decisions/ruling.ts";
import { looksAlike } from "../look-alike.ts";
import { warnOnce } from "../warn-once.ts";
import type { Destination } from "./destination.ts";
import type { ToolProfile } from "./profile.ts";
import type { Args } from "./tool-call.ts";
import { wordsOf } from "./tool-names.ts";
import { refuse } from "./tool-rules.ts";

const NAMES_A_PATH = / (?:(?:file)?(?:path|name)|file|dir|directory|folder)s? /;

/** A rule under a misspelt name restricts nothing, so a call that it was probably meant for is refused. */
export function findMisspelling(
  profile: ToolProfile,
  args: Args,
  found: readonly Destination[],
  offered: readonly string[] | undefined,
): Ruling | undefined {
  for (const { name, isPartial } of profile.nearEntries) {
    if (offered ? offered.includes(name) : isPartial) continue;
    return mismatch(`tools.${name} may be a slip for the tool that was called. Correct it, or list both tools.`);
  }
  for (const { key, paths } of profile.named) {
    const absent = paths.filter(([field = ""]) => !Object.hasOwn(args, field));
    if (absent.length === 0) continue;
    const others = Object.keys(args).filter((field) => !profile.describes(field));
    const isNear = absent.some(([field = ""]) => others.some((other) => looksAlike(field, other)));
    const isAllAbsent = absent.length === paths.length;
    const isMissed =
      key === "paths"
        ? isNear || (isAllAbsent && others.some((field) => NAMES_A_PATH.test(wordsOf(field).replace(" name ", " "))))
        : isAllAbsent && (isNear || found.some(({ kind }) => kind === key));
    if (!isMissed) continue;
    const rule = `tools.${profile.name}.${key} names ${absent.map((path) => path.join(".")).join(", ")}`;
    return mismatch(`${rule}, but a call had another such argument instead. Spell it as the tool does, or list both.`);
  }
  return undefined;
}

function mismatch(problem: string): Ruling {
  warnOnce(`A call was refused: ${problem}`);
  return refuse("policy_mismatch", "The policy's entry for this tool does not match the call.");
}
