import { posix } from "node:path";
import type { Project } from "./project.ts";
import type { SourceFile } from "./sources.ts";

/** The dotted names that a Python file imports. `from a import b` gives a and a.b, as b may be a module. */
export function pythonImports(text: string): string[] {
  const from = [...text.matchAll(/^[ \t]*from ([\w.]+) import (?:\(([^)]{0,2000})\)|(.*))/gm)].flatMap(
    ([, module = "", listed, inLine]) => {
      const names = (listed ?? inLine ?? "").split(",").flatMap((entry) => /\w+/.exec(entry)?.[0] ?? []);
      return [module, ...names.map((name) => (module.endsWith(".") ? module + name : `${module}.${name}`))];
    },
  );
  const plain = [...text.matchAll(/^[ \t]*import ([\w., ]+)$/gm)].flatMap(([, names = ""]) =>
    names.split(",").flatMap((entry) => /[\w.]+/.exec(entry)?.[0] ?? []),
  );
  return [...from, ...plain];
}

/** What a file imports, as paths with no extension. One that starts with / may lie under any folder. */
function importedPaths({ path, text }: SourceFile): string[] {
  const folder = posix.dirname(path);
  if (path.endsWith(".py"))
    return pythonImports(text).map((name) => {
      const dots = /^\.*/.exec(name)?.[0].length ?? 0;
      const rest = name.slice(dots).replaceAll(".", "/");
      return dots === 0 ? `/${rest}` : posix.join(folder, "../".repeat(dots - 1), rest);
    });
  return [...text.matchAll(/(?:from|import|require) ?\(?["']((?:\.{1,2}|[@~])\/[^"'\n]*)["']/g)].map(([, name = ""]) =>
    (name.startsWith(".") ? posix.join(folder, name) : name.slice(1)).replace(/\.[mc]?[jt]sx?$/, ""),
  );
}

/** A file's path as an import names it. */
export const stemOf = (path: string): string => path.replace(/\.\w+$/, "").replace(/(^|\/)(index|__init__)$/, "");

/** The project's own files that `file` imports itself. */
export function importsOf({ sources }: Project, file: SourceFile): SourceFile[] {
  const wanted = importedPaths(file).map((path) => path.replace(/\/(index)?$/, ""));
  return sources.filter(({ path }) => {
    const stem = stemOf(path);
    const isNamed = wanted.some((name) => (name.startsWith("/") ? `/${stem}`.endsWith(name) : stem === name));
    return isNamed && path !== file.path && path.endsWith(".py") === file.path.endsWith(".py");
  });
}

/** The file at `entry`, and all of the project's own that it leads to. With no such file, that is the whole project. */
export function codeFrom(project: Project, entry: string | undefined): SourceFile[] {
  const reached = new Set(project.sources.filter(({ path }) => path === entry));
  if (reached.size === 0) return project.sources;
  for (const file of reached) for (const next of importsOf(project, file)) reached.add(next);
  return [...reached];
}

const MODEL_LIBRARY =
  /(?:import|from|require\()\s?["']?(?:@?(?:openai|anthropic|langchain|langgraph|llama_?index|llamaindex|litellm|ollama|groq|mistral|cohere|together|smolagents|crewai|autogen|agno|phi\b|pydantic_ai|haystack|dspy|semantic_kernel|instructor|strands|vertexai|huggingface_hub|ai-sdk|mastra|openrouter)|ai["']|agents\b|@?google[./ ](?:import )?(?:genai|generative|adk))|\/chat\/completions|\/v1\/(?:messages|responses)|:generateContent|bedrock-runtime|\b(?:OPENAI|ANTHROPIC|GEMINI)_[A-Z]|:11434/;

export const callsModel = (files: SourceFile[]): boolean => files.some(({ text }) => MODEL_LIBRARY.test(text));
