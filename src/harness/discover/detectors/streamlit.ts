import { posix } from "node:path";
import { importsOf } from "../project/imports.ts";
import { pythonFiles } from "../project/project.ts";
import { scriptPlaces } from "../project/python.ts";
import type { SourceFile } from "../project/sources.ts";
import type { Detector } from "./detector.ts";
import { streamlitSecrets } from "./streamlit-secrets.ts";

const FLAGS = "--server.port {{port}} --server.headless true --server.fileWatcherType none";

/** Collecting all garbage after each run of the script costs more than most scripts do. */
const QUIET_AND_QUICK = { STREAMLIT_BROWSER_GATHER_USAGE_STATS: "false", STREAMLIT_RUNNER_POST_SCRIPT_GC: "false" };

export const streamlit: Detector = (project) => {
  const pages = pythonFiles(project).filter(({ text }) => /^\s*(import|from) streamlit\b/m.test(text));
  const imported = new Set(pages.flatMap((page) => importsOf(project, page)));
  const hasChat = (file: SourceFile) =>
    [file, ...importsOf(project, file)].some(({ text }) => /\.chat_input\(/.test(text));
  const secrets = streamlitSecrets(project);
  // A page of a multi-page app runs by itself too, which saves finding the way to it.
  return pages
    .filter((page) => !imported.has(page) && posix.basename(page.path) !== "__init__.py")
    .sort((a, b) => Number(hasChat(b)) - Number(hasChat(a)))
    .flatMap((page) =>
      scriptPlaces(project, page).map(({ path, cwd, env }) => ({
        framework: "Streamlit",
        command: `python3 -m streamlit run ${path} ${FLAGS}`,
        runtime: "python" as const,
        asked: "page" as const,
        entry: page.path,
        cwd,
        env: { ...env, ...QUIET_AND_QUICK, ...secrets.env },
        prepare: secrets.prepare,
      })),
    );
};
