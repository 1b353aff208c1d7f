#!/usr/bin/env node
import { cac } from "cac";
import { InputError } from "../base/input-error.ts";
import { packageVersion } from "../base/package-file.ts";
import { visible } from "../report/escape.ts";
import { commands } from "./commands.ts";

const BAD_USAGE = 2;

const cli = cac("cofferdam").help().version(packageVersion());
for (const { usage, summary, options, load } of commands) {
  const command = cli.command(usage, summary).action(async (...args) => (await load()).default(...args));
  for (const [flags, description] of options) command.option(flags, description);
}

try {
  cli.parse(process.argv, { run: false });
  if (cli.matchedCommand) process.exitCode = await cli.runMatchedCommand();
  else if (!cli.options.help && !cli.options.version) {
    if (cli.args[0] !== undefined) throw new InputError(`Unknown command "${cli.args[0]}". See cofferdam --help.`);
    cli.outputHelp();
    process.exitCode = BAD_USAGE;
  }
} catch (error) {
  const isUsers = error instanceof InputError || (error as Error).name === "CACError";
  console.error(isUsers ? visible((error as Error).message) : error);
  const command = commands.find(({ usage }) => usage === cli.matchedCommand?.rawName);
  process.exitCode = command?.errorCode ?? BAD_USAGE;
}
