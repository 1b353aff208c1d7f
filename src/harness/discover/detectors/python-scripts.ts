import { stemOf } from "../project/imports.ts";
import { pythonFiles } from "../project/project.ts";
import { readsInput } from "./command-line.ts";
import type { Detector } from "./detector.ts";

/** The programs that pyproject.toml has the installer make. */
export const pythonScripts: Detector = (project) => {
  const table = /^\[(?:project|tool\.poetry)\.scripts\]\n((?:[^[\n].*\n?|\n)*)/m.exec(
    project.read("pyproject.toml") ?? "",
  );
  return [...(table?.[1] ?? "").matchAll(/^["']?(\w[\w-]*)["']? ?= ?["']([\w.]+):/gm)].flatMap(
    ([, name = "", module = ""]) => {
      const entry = pythonFiles(project).find(({ path }) =>
        `/${stemOf(path)}`.endsWith(`/${module.replaceAll(".", "/")}`),
      )?.path;
      if (entry === undefined || /test|train|replay|ingest|migrat|lint|deploy/.test(name)) return [];
      const asked = readsInput(project, entry) ? "input" : "api";
      return [{ framework: `the ${name} script`, command: name, runtime: "python", asked, entry }];
    },
  );
};
