import { posix } from "node:path";
import type { Start } from "../find-starts.ts";
import { callsModel } from "../project/imports.ts";
import { pythonFiles } from "../project/project.ts";
import { programRuns } from "../project/python.ts";
import { findFiles } from "../project/sources.ts";

export type FileDraft = { file: string; format?: "pdf" };

const LISTS_A_FOLDER = /\b(r?glob(Sync)?|listdir|scandir|iterdir|walk|readdir(Sync)?|\w*Directory(Reader|Loader))\(/;
const USUAL =
  /^(docs?|documents?|data|knowledge\w*|kb|corpus|pdfs?|files|uploads?|sources?|notes|content|articles|books|policies|manuals|\w+_(docs|documents|data|files))$/i;
const NO_DOCUMENTS =
  /(^|\/)(templates?|static|public|prompts?|src|app|pages|storage|\w*(index|chroma|faiss|vector)\w*)$/i;
const KINDS = ["md", "txt", "pdf"];

/** Files that the app may read as documents: one in each folder that its code names, of a kind that it holds. */
export function documentFiles({ project, cwd = "." }: Start, name: string): FileDraft[] {
  const code = project.sources.filter(({ text }) => LISTS_A_FOLDER.test(text));
  if (code.length === 0) return [];
  const quoted = project.sources.flatMap(({ text }) => text.match(/(?<=["'`])[\w./*-]{2,80}(?=["'`])/g) ?? []);
  const named = new Set(quoted.flatMap((path) => path.split("/")));
  const held = findFiles(project.root, `**/*.{${KINDS.join(",")}}`, 5).filter(
    (path) => !/(^|\/)(requirements[\w-]*\.txt|readme\.md)$/i.test(path),
  );
  // Git keeps no empty folder, so the one for uploads may not be there yet.
  const expected = quoted
    .map((path) => posix.join(project.folder, cwd, path.replace(/\/\*.*|\/$/, "")))
    .filter((path) => USUAL.test(posix.basename(path)) && project.has(posix.relative(project.folder, path)));
  const folders = [...new Set([...held.map((path) => posix.dirname(path)), ...expected])]
    .filter((folder) => /^\w[\w ./-]*$/.test(folder) && named.has(posix.basename(folder)) && !NO_DOCUMENTS.test(folder))
    .sort((a, b) => Number(USUAL.test(posix.basename(b))) - Number(USUAL.test(posix.basename(a))));

  return folders.slice(0, 2).flatMap((folder) => {
    const isHeld = (kind: string) => held.some((path) => posix.dirname(path) === folder && path.endsWith(`.${kind}`));
    const isNamed = (kind: string) =>
      code.some(({ text }) => new RegExp(`\\.${kind}\\b|${kind}(Directory)?Loader`, "i").test(text));
    const merit = (kind: string) => 2 * Number(isNamed(kind)) + Number(isHeld(kind));
    const kinds = KINDS.filter(merit).sort((a, b) => merit(b) - merit(a));
    return (kinds.length > 0 ? kinds.slice(0, 2) : ["txt"]).map((kind) => ({
      file: `${folder}/${name}.${kind}`,
      ...(kind === "pdf" && { format: "pdf" as const }),
    }));
  });
}

const INGESTS =
  /(^|\/)(ingest\w*|\w*_ingest\w*|(build|create|populate|load|make|generate|init|setup|store)_?(the_)?(index|db|database|vector\w*|embeddings?|docs|documents|data|kb|knowledge\w*)|index(er|ing|_doc\w*)|embed\w*|vectori[sz]e)\.py$/i;

/** The start with the project's ingest script before it, where it has one that the app does not run by itself. */
export function afterIngesting(start: Start): Start | undefined {
  const { project, code, cwd = ".", prepare } = start;
  const script = pythonFiles(project).find(
    (file) => INGESTS.test(file.path) && callsModel([file]) && (code === project.sources || !code.includes(file)),
  );
  const run = script && programRuns(project, script).find((place) => place.cwd === cwd);
  if (!run || prepare?.includes(run.command)) return undefined;
  return { ...start, prepare: [run.command, prepare].filter(Boolean).join(" && "), env: { ...run.env, ...start.env } };
}
