import { shellWord } from "../../../base/shell-word.ts";
import { type Project, pythonFiles } from "../project/project.ts";
import { mainBlockOf, moduleOf, placesOf, programRuns } from "../project/python.ts";
import type { SourceFile } from "../project/sources.ts";
import { chatKitAsks } from "./chatkit.ts";
import type { Launch } from "./detector.ts";

/** An app object, as module:name. A factory has to be called for it. */
export interface AppObject {
  target: string;
  isFactory: boolean;
}

/** What FastAPI and Flask share: an object of one of `classes`, made in a file of any name or by a factory. */
export function pythonServers(
  project: Project,
  framework: string,
  classes: string,
  serve: (app: AppObject) => string,
): Launch[] {
  const files = pythonFiles(project);
  const factoriesIn = ({ text }: SourceFile) =>
    text
      .split(/^(?=\S)/m)
      .flatMap((block) => (new RegExp(`[= ](?:${classes})\\(`).test(block) && /^def (\w+)\(/.exec(block)?.[1]) || []);
  const makers = [classes, ...files.flatMap(factoriesIn)].join("|");
  const made = new RegExp(`^(\\w+)(?: ?: ?[\\w.]+)? ?= ?(?:\\w+\\.)?(?:${makers})\\(`, "gm");
  const objects = files.flatMap((file) => {
    const names = [...file.text.matchAll(made)].map(([, name = ""]) => name);
    return names.length === 0 ? [] : [{ file, name: names.includes("app") ? "app" : names[0], isFactory: false }];
  });
  const factories = files.flatMap((file) => factoriesIn(file).map((name) => ({ file, name, isFactory: true })));

  const asks = chatKitAsks(project);

  return (objects.length > 0 ? objects : factories).flatMap(({ file, name, isFactory }) => {
    const found = moduleOf(project, file);
    const command = serve({ target: shellWord(`${found.module}:${name}`), isFactory });
    const served = placesOf(found).map((place) => ({ ...place, command }));
    const main = mainBlockOf(file.text) ?? "";
    const asProgram = /\brun\(|\bmain\(/.test(main) ? programRuns(project, file).slice(0, 1) : [];
    // A main block may also make tables or load documents, which a server that only imports the file would skip.
    const setsUp = /\b(?!(?:run|print|int|str|get|getenv|lower|info|basicConfig)\()\w+\(/.test(main);
    return (setsUp ? [...asProgram, ...served] : [...served, ...asProgram]).map((run) => ({
      ...run,
      framework,
      runtime: "python" as const,
      asked: "api" as const,
      entry: file.path,
      ...(asks && { asks }),
    }));
  });
}
