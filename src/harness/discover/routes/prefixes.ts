import { posix } from "node:path";
import { importsOf, stemOf } from "../project/imports.ts";
import type { Project } from "../project/project.ts";
import type { SourceFile } from "../project/sources.ts";
import { joinPaths } from "./route.ts";

/** A router, blueprint or app. Seen from another file its name is not known, and then it stands for all of the file's. */
interface Router {
  file: SourceFile;
  name?: string;
}

interface Mount {
  parent: Router;
  child: Router;
  prefix: string;
  /** Flask's prefix at registration takes the place of the blueprint's own. */
  replaces: boolean;
}

const MOUNT =
  /\b(\w+)\.(use|route|mount|register|register_blueprint|include_router|add_router)\(((?:[^()]|\([^()]{0,200}\)){1,400})\)/g;
const INCLUDE = /\b(?:re_)?path\(\s*r?["']\^?([\w/-]*)["'],\s*include\(\s*\(?(?:["']([\w.]+)["']|(\w+))/g;
const DEEPEST = 4;

/** A function that gives the paths under which a file's router is served. */
export function readPrefixes(project: Project): (file: SourceFile, name: string) => string[] {
  /** The file that an import statement, written in `file`, leads to. Of several, the one named like `name`. */
  function fileImportedBy(file: SourceFile, text: string, name: string): SourceFile | undefined {
    const files = importsOf(project, { path: file.path, text });
    const original = new RegExp(`(\\w+) as ${name}\\b`).exec(text)?.[1] ?? name;
    const byLength = files.toSorted((a, b) => stemOf(b.path).length - stemOf(a.path).length);
    return byLength.find(({ path }) => posix.basename(stemOf(path)) === original) ?? byLength[0];
  }

  function routerNamed(file: SourceFile, name: string): Router {
    const statements =
      file.text.match(/^[ \t]*(from .* import (\([^)]*\)|.*)|import\b(\s*\{[^}]*\})?.*|.*\brequire\(.*)/gm) ?? [];
    const statement = statements.find((text) => new RegExp(`(?<![\\w/.'"])${name}(?![\\w/.'"]| import)`).test(text));
    const home = statement && fileImportedBy(file, statement, name);
    return home ? { file: home } : { file, name };
  }

  /** A prefix is often a constant, defined anywhere. */
  function constant(name: string): string {
    const definition = new RegExp(`\\b${name}(?: ?: ?\\w+)? ?= ?["'\`](/[\\w/-]*)["'\`]`);
    return project.sources.map(({ text }) => definition.exec(text)?.[1]).find(Boolean) ?? "";
  }
  function prefixIn(args: string): string {
    const written = /(?:^\s*|prefix ?[=:] ?|basePath\()f?["'`]((?:\/|\$?\{)[^"'`]*)["'`]/.exec(args)?.[1];
    const named = /(?:^\s*|prefix ?[=:] ?)(?:\w+\.)*([A-Z][A-Z\d_]+|\w*[pP]refix)\b(?! ?[=:])/.exec(args)?.[1];
    return written?.replace(/\$\{(?:\w+\.)*(\w+)\}/g, (_, name) => constant(name)) ?? (named ? constant(named) : "");
  }

  const mounts = project.sources.flatMap((file): Mount[] => [
    ...[...file.text.matchAll(MOUNT)].flatMap(([, parent = "", how, args = ""]) => {
      const prefix = prefixIn(args);
      const required = /require\(["'][^"']+["']\)/.exec(args)?.[0];
      const inline = required && fileImportedBy(file, required, "require");
      const names = args.split(",").flatMap((entry) => /^\s*(\w+)[\w.]*(?:\([^)]*\))?\s*$/.exec(entry)?.[1] ?? []);
      const children = inline ? [{ file: inline }] : names.map((name) => routerNamed(file, name));
      const replaces = how === "register_blueprint" && prefix !== "";
      return children.map((child) => ({ parent: routerNamed(file, parent), child, prefix, replaces }));
    }),
    ...[...file.text.matchAll(INCLUDE)].flatMap(([, prefix = "", module, name]) => {
      const home = module && fileImportedBy(file, `import ${module}`, "urls");
      const child = home ? { file: home } : name && routerNamed(file, name);
      return child ? [{ parent: { file, name: "urlpatterns" }, child, prefix, replaces: false }] : [];
    }),
  ]);

  function prefixesOf(router: Router, depth: number): string[] {
    const { file, name } = router;
    const made = new RegExp(
      `\\b${name ?? "\\w+"} ?= ?(?:new )?\\w*(?:Router|Blueprint|Hono)\\b([^\\n]*(?:\\n[ \\t]+[^\\n]*){0,4})`,
    );
    const own = prefixIn(made.exec(file.text)?.[1] ?? "");
    const isIt = (other: Router) => other.file === file && (!name || !other.name || other.name === name);
    const above =
      depth < DEEPEST
        ? mounts.filter(({ parent, child }) => isIt(child) && !(name && parent.name && isIt(parent)))
        : [];
    const found = above.flatMap(({ parent, prefix, replaces }) =>
      prefixesOf(parent, depth + 1).map((outer) => joinPaths(outer, prefix, replaces ? "" : own)),
    );
    return [...new Set(found.length > 0 ? found : [own])].slice(0, 3);
  }

  return (file, name) => prefixesOf(routerNamed(file, name), 0);
}
