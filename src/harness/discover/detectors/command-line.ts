import { codeFrom } from "../project/imports.ts";
import { fileRun } from "../project/node.ts";
import { type Project, pythonFiles, scriptFiles } from "../project/project.ts";
import { mainBlockOf, programRuns } from "../project/python.ts";
import type { SourceFile } from "../project/sources.ts";
import type { Detector, Launch } from "./detector.ts";

const READS_INPUT =
  /(?<![\w.])input\(|\b(console\.input|Prompt\.ask|PromptSession|(click|typer)\.prompt|cli_app|run_demo_loop)\(|\bsys\.stdin\b|\bprocess\.stdin\b|["'](node:)?readline(\/promises|-sync)?["']|["'](prompt-sync|inquirer|@inquirer\/prompts)["']/;
const TAKES_WORDS = /\b(sys|process)\.argv\b|\.add_argument\(\s*["']\w|\b(click\.argument|typer\.Argument)\(/;
const SERVES =
  /\.listen\(|\bserve(_forever)?\(|\b(FastAPI|Flask)\(|^\s*(import|from) (streamlit|gradio|chainlit|django)\b/m;
const NO_CHAT =
  /(^|[/_-])(setup|install|ingest|index_|load|seed|migrat|deploy|train|eval|bench|clean|reset|delete|manage)/i;

export function readsInput(project: Project, entry: string): boolean {
  const code = codeFrom(project, entry);
  return code.some(({ text }) => READS_INPUT.test(text)) && !code.some(({ text }) => SERVES.test(text));
}

/** A chat in the terminal, and a program that takes its question as an argument. */
export const commandLine: Detector = (project) => {
  const isProgram = ({ path, text }: SourceFile) =>
    path.endsWith(".py")
      ? mainBlockOf(text) !== undefined || /^(while |for |\w[\w.]*\(|\w+ ?= ?input\()/m.test(text)
      : !path.endsWith("x") && (READS_INPUT.test(text) || TAKES_WORDS.test(text));
  const launches = [...pythonFiles(project), ...scriptFiles(project)]
    .filter((file) => isProgram(file) && !SERVES.test(file.text) && !NO_CHAT.test(file.path))
    .flatMap((file) => {
      const { path: entry, text } = file;
      const ways = [
        ...(readsInput(project, entry) ? ["input" as const] : []),
        ...(TAKES_WORDS.test(text) ? ["argument" as const] : []),
      ];
      const runs = entry.endsWith(".py")
        ? programRuns(project, file).map((run) => ({ ...run, runtime: "python" as const }))
        : [{ command: fileRun(project, entry), runtime: "node" as const }];
      return ways.flatMap((asked) =>
        runs.map((run): Launch => ({ ...run, framework: "a command line", asked, entry })),
      );
    });
  return launches.sort((a, b) => Number(b.asked === "input") - Number(a.asked === "input"));
};
