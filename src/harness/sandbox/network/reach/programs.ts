import { closeSync, constants, existsSync, openSync, readSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import type { Spawn } from "../journal.ts";
import { commandsIn, type Invocation, scriptOf } from "./commands.ts";

const words = (text: string) => new Set(text.trim().split(/\s+/));

export const HOOKED = /^(node(js)?|python[\d.]*)$/i;
/** They open no connection and start nothing. Libraries run the later ones to learn about the machine. */
const QUIET = words(`
  : [ } fi done cd echo exit export false printf pwd set test true wait
  basename cat chmod cp cut date df diff dirname du grep gzip head jq kill ln ls mkdir mktemp mv readlink realpath rg rm
  rmdir sed sleep sort stat tail tee touch tr uniq unzip wc which zip
  arch cc esbuild file gcc getconf hostname id ioreg ld ldconfig ldd locale lsb_release lscpu lsof nproc nvidia-smi
  objdump pgrep ps stty sw_vers sysctl tput uname whoami`);
const LOCAL_GIT = words(
  "--version version branch config describe diff log ls-files rev-list rev-parse show status symbolic-ref tag",
);
/** Their job is to start the app, which has to show for itself that it is hooked. */
const LAUNCHERS = words("bash busybox dash sh zsh just make mise npm npx pixi pnpm task timeout turbo uv uvx yarn");
const PACKAGE_MANAGER = /^(npm|npx|yarn|pnpm|corepack)(-cli)?(\.c?js)?$/;
const OWN_ROUTE = /^(-[a-zA-Z]*[xK]|--(proxy|preproxy|socks|config|unix-socket|no-?proxy|execute))/;
const OUR_VARIABLE = /^(NODE_OPTIONS|PYTHONPATH|PATH|COFFERDAM_CAPTURE|\w+_proxy)=/i;
/** A script's words do not show what these run, or where they write. */
const HIDDEN = /\$\(|`|\/dev\/(tcp|udp)\//;

export const isLauncher = (name: string): boolean => LAUNCHERS.has(name);

/** Stands for whatever a shell runs that its words do not name. */
export const SHELL_COMMAND = "sh";

/**
 * The programs in a spawn that the portable capture is not known to cover. What the config or a package manager runs is
 * `isLaunch`: there, scripts and launchers are taken to lead to the app.
 */
export function uncoveredPrograms(spawn: Spawn, isLaunch = PACKAGE_MANAGER.test(basename(spawn.by ?? ""))): string[] {
  const unfollowed = isLaunch ? [] : [SHELL_COMMAND];
  const names = commandsIn(spawn.argv).flatMap((command, index) => {
    const { prefix, program, args } = command;
    if ([...prefix, ...(program === "export" ? args : [])].some((word) => OUR_VARIABLE.test(word))) return unfollowed;
    const script = scriptOf(command);
    if (script !== undefined) return HIDDEN.test(script.replace(/'[^']*'/g, "")) ? unfollowed : [];
    if (program === "" || isCovered(command)) return [];

    const head = headOf(program, spawn);
    // A program that is not there sends nothing. A shell may yet find it, or know it as a word of its own.
    if (head === undefined) return index === 0 && prefix.length === 0 ? [] : unfollowed;
    const interpreter = /^#!(.*)/.exec(head)?.[1]?.trim().split(/\s+/);
    if (interpreter?.some((word) => HOOKED.test(basename(word))) && !interpreter.some((word) => /^-\w*[IE]/.test(word)))
      return [];
    return isLaunch && (interpreter || isLauncher(basename(program))) ? [] : [basename(program)];
  });
  return [...new Set(names)];
}

function isCovered({ program, args }: Invocation): boolean {
  const name = basename(program);
  if (name === "curl" || name === "wget") return !args.some((word) => OWN_ROUTE.test(word));
  if (name === "git") {
    const verb = args.find((word, index) => !/^-[cC]$/.test(word) && !/^-[cC]$/.test(args[index - 1] ?? ""));
    return LOCAL_GIT.has(verb ?? "");
  }
  return HOOKED.test(name) || QUIET.has(name);
}

/** The first bytes of the file that runs under this name. Undefined where there is none. */
function headOf(program: string, { cwd, path }: Spawn): string | undefined {
  for (const folder of program.includes("/") ? [""] : path.split(delimiter)) {
    let file: number | undefined;
    try {
      file = openSync(resolve(cwd, folder, program), constants.O_RDONLY | constants.O_NONBLOCK);
      const head = Buffer.alloc(256);
      return head.toString("latin1", 0, readSync(file, head));
    } catch (error) {
      // A program may be run without being read.
      if ((error as NodeJS.ErrnoException).code === "EACCES" && existsSync(resolve(cwd, folder, program))) return "";
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
  return undefined;
}
