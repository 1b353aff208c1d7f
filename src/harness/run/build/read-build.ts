import { readFileSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import { digest } from "../../../base/digest.ts";
import type { Build } from "../../../records/build.ts";
import { placeholdersIn } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import { mayNameSecret } from "../../config/secret-names.ts";
import { isSource, UNREAD_FILE } from "./file-kinds.ts";
import { type AppFile, ignoredByGit, listFiles, namesIn, orNothing, statOf } from "./list-files.ts";
import { namedByConfig, namedByFile, partAt } from "./named-paths.ts";

/** A larger file that is no source is known by its size alone. */
const MOST_BYTES = 1024 * 1024;

export interface ReadBuild {
  build: Build;
  /** The name of a file in `build`, from the app's folder. The records never hold it. */
  nameOf(key: string): string | undefined;
  /**
   * The files that were made, changed or removed since the build was read, each reported once. A source that changes
   * once the app has started is someone's edit, and is not among them.
   */
  written(when: "starting" | "running"): string[];
}

/** Digests the app's files: those in its folder, and those outside that its commands and sources name. */
export function readBuild(config: Config): ReadBuild {
  const { folder } = config;
  const keyOf = (path: string) => digest(relative(folder, path));
  // It is digested apart.
  const configFile = resolve(config.file);
  const ignored = new Set<string>();
  const parts: string[] = [];
  const known = new Map<string, AppFile & { stamp: string; content: string }>();

  function filesOf(part: string, listed: Set<string>): AppFile[] {
    if (statOf(part)?.isDirectory()) return listFiles(part, ignored, listed).filter(({ path }) => path !== configFile);
    if (UNREAD_FILE.test(basename(part)) || part === configFile) return [];
    return [{ path: part, kind: isSource(basename(part)) ? "sources" : "others" }];
  }

  const named = new Set([folder, ...namedByConfig(config)]);
  const listed = new Set<string>();
  for (const path of named) {
    const isListed = parts.some((part) => `${path}/`.startsWith(`${part}/`));
    const part = path === folder ? folder : isListed ? undefined : partAt(path);
    if (part === undefined || parts.includes(part)) continue;
    parts.push(part);
    if (statOf(part)?.isDirectory()) for (const one of ignoredByGit(part)) ignored.add(one);
    for (const file of filesOf(part, listed)) {
      const stamp = stampOf(file.path);
      const content = contentOf(file);
      if (content === undefined || known.has(file.path)) continue;
      known.set(file.path, { ...file, stamp, content: digest(content) });
      if (file.kind === "sources") for (const next of namedByFile(file.path, content)) named.add(next);
    }
  }

  const build: Build = {
    config: digestOfConfig(config),
    environment: digestOfEnvironment(config),
    sources: {},
    others: {},
    ignored: {},
  };
  for (const { path, kind, content } of known.values()) build[kind][keyOf(path)] = content;
  const reported = new Set<string>();
  return {
    build,
    nameOf: (key) => [...known.keys()].map((path) => relative(folder, path)).find((name) => digest(name) === key),
    written(when) {
      const listed = new Set<string>();
      const made = parts
        .flatMap((part) => filesOf(part, listed))
        .filter(({ path, kind }) => kind === "sources" && !known.has(path));
      const changed = [...known.values()].filter((file) => {
        if (reported.has(file.path) || (file.kind === "sources" && when === "running")) return false;
        const before = file.stamp;
        file.stamp = stampOf(file.path);
        // A file that is written back as it was, as settings often are, is still an input.
        return file.stamp !== before && digest(contentOf(file) ?? "gone") !== file.content;
      });
      const paths = [...made, ...changed].map(({ path }) => path).filter((path) => !reported.has(path));
      for (const path of paths) reported.add(path);
      return paths.map(keyOf);
    },
  };
}

/** The limits are left out, so that a run which met one can be resumed with more. */
function digestOfConfig({ source, authorization, policy }: Config): string {
  const written = { ...(source.value as object), authorization: { ...authorization, limits: undefined }, policy };
  return digest(JSON.stringify(written));
}

/** Secrets are left out: they change without changing the app, and the digest of a short one can be guessed. */
function digestOfEnvironment({ app, folder }: Config): string {
  const variables = placeholdersIn([app.env, app.start]).flatMap(({ name }) =>
    name.startsWith("env.") && !mayNameSecret(name) ? [process.env[name.slice(4)]] : [],
  );
  return digest(
    JSON.stringify([
      variables,
      namesIn(folder)
        .filter((name) => /^\.env(\.|$)/.test(name))
        .sort(),
    ]),
  );
}

function stampOf(path: string): string {
  const stats = statOf(path);
  return `${stats?.size} ${stats?.ctimeMs}`;
}

function contentOf({ path, kind }: AppFile): Buffer | undefined {
  const size = kind === "sources" ? 0 : (statOf(path)?.size ?? 0);
  return size > MOST_BYTES ? Buffer.from(`${size} bytes`) : orNothing(() => readFileSync(path));
}
