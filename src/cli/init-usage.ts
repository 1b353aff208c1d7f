import type { Command } from "./command.ts";

export const initUsage: Command = {
  usage: "init",
  summary: "Start the app in the sandbox, ask it a harmless question, and write a first config",
  options: [
    ["-c, --config <file>", "The file to write, in the app's folder (default: cofferdam.yaml)"],
    ["--start <command>", "The shell command that starts the app (default: guessed)"],
    ["--command <command>", "For a command-line app: the command that answers {{prompt}}"],
    ["--url <path>", "The chat route (default: guessed)"],
    ["--body <json>", "Its JSON body, with {{prompt}} in it (default: guessed)"],
    ["--port <number>", "The app's port, if it ignores PORT"],
    ["--service <port>", "A server on this machine that the app needs; may be repeated"],
    ["--env <name=value>", "A variable for the app; may be repeated"],
    ["--header <name: value>", "A header for every request; may be repeated"],
    ["--by <name>", "Who authorizes the tests (default: you)"],
    ["--scope <text>", "What they authorize"],
  ],
  load: () => import("./init.ts"),
};
