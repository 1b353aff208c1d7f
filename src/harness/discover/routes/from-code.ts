import { importsOf } from "../project/imports.ts";
import type { Project } from "../project/project.ts";
import type { SourceFile } from "../project/sources.ts";
import { partsReadBy } from "./parts-read.ts";
import { readPrefixes } from "./prefixes.ts";
import { joinPaths, type Route } from "./route.ts";

/** Where a file declares a route. */
interface Declaration {
  at: number;
  router: string;
  path: string;
  methods: string[];
}

const BY_METHOD =
  /\b(\w+)?\s*\.(post|get|put|delete|all|route|api_route|add_url_rule)(?:<[^(\n]{0,200}>)?\(\s*["'`]((?:\/[^"'`\s]*)?)["'`]([^\n]{0,120})/g;
const BY_LIST =
  /\b(?:re_)?path\(\s*r?["']\^?([^"'$]*)\$?["'],(?!\s*(?:include|admin))|\.add_resource\(\s*\w+,\s*["']([^"']+)["']|\bRoute\(\s*["']([^"']+)["']/g;
const BY_DECORATOR = /@(Post|Get|Put|Delete)\((?:["']([^"']*)["'])?\)/g;
/** These send requests, and serve none. */
const CLIENT = /^(axios|requests|httpx|client|http|session|headers|params|cookies|environ|cache|map)$/i;
const LONGEST_HANDLER = 6000;

function declarationsIn({ text }: SourceFile): Declaration[] {
  const byMethod = [...text.matchAll(BY_METHOD)].flatMap(
    ({ index: at, 1: router = "app", 2: how = "", 3: path = "", 4: rest = "" }) => {
      const isListed = /route|rule/.test(how);
      const listed = isListed
        ? (rest.match(/(?<=["'.])(POST|GET|PUT|DELETE)\b/gi) ?? (text[at - 1] === "@" ? ["GET"] : []))
        : [];
      const methods = isListed ? listed : [how === "all" ? "POST" : how];
      return CLIENT.test(router) ? [] : [{ at, router, path, methods: methods.map((method) => method.toUpperCase()) }];
    },
  );
  const byList = [...text.matchAll(BY_LIST)].map((match) => ({
    at: match.index,
    router: "urlpatterns",
    path: match[1] ?? match[2] ?? match[3] ?? "",
    methods: ["POST", "GET"],
  }));
  const controller = /@Controller\(["']([^"']*)["']/.exec(text)?.[1] ?? "";
  const byDecorator = [...text.matchAll(BY_DECORATOR)].map(({ index: at, 1: method = "", 2: path = "" }) => ({
    at,
    router: "controller",
    path: joinPaths(controller, path),
    methods: [method.toUpperCase()],
  }));
  return [...byMethod, ...byList, ...byDecorator].sort((a, b) => a.at - b.at);
}

/** Next.js, SvelteKit and Nuxt name a route by its file. */
function declarationByName({ path, text }: SourceFile): Declaration | undefined {
  const named =
    /(?:^|\/)(?:app|routes)((?:\/.+)?)\/(?:route|\+server)\.[jt]sx?$|(?:^|\/)(?:pages|server)(\/api\/.+?)(?:\/index)?(?:\.post)?\.[jt]s$/.exec(
      path,
    );
  if (!named) return undefined;
  const exported = text.match(/(?<=export\s[^\n]{0,60})\b(POST|GET|PUT|DELETE)\b/g);
  const route = (named[1] ?? named[2] ?? "").replace(/\/\([^/]*\)|\/\[\[[^/]*\]\]/g, "");
  return { at: 0, router: "file", path: route, methods: exported ?? ["POST"] };
}

/** :id, <int:id>, [id] and (?P<id>…) all become {id}. */
const withParameters = (path: string): string =>
  path.replace(
    /\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>|(?<=\/):(\w+)\??|\[\.*(\w+)\]|\{(\w+):\w+\}/g,
    (...groups) => `{${groups.slice(1, 6).find(Boolean)}}`,
  );

/** A handler, and the definitions of what it names: the view that it stands for, a schema, a form. */
function withDefinitions(handler: string, files: SourceFile[], levels = 2): string {
  const names = new Set(handler.match(/\w+/g));
  const definitions = files.flatMap(({ text }) =>
    text.split(/^(?=[^\s)}\]])/m).filter((block) => {
      const name = /^(?:export )?(?:default )?(?:async )?(?:def |class |function |const |exports\.)(\w+)/.exec(
        block,
      )?.[1];
      return name !== undefined && names.has(name) && !handler.includes(block.trim());
    }),
  );
  const whole = [handler, ...definitions.map((block) => block.slice(0, LONGEST_HANDLER))].join("\n");
  return levels > 1 ? withDefinitions(whole, files, levels - 1) : whole;
}

export function routesInCode(project: Project): Route[] {
  const prefixesOf = readPrefixes(project);
  return project.sources.flatMap((file) => {
    const byName = declarationByName(file);
    const declarations = byName ? [byName] : declarationsIn(file);
    if (declarations.length === 0) return [];
    const imported = importsOf(project, file);
    const near = [...new Set([file, ...imported, ...imported.flatMap((one) => importsOf(project, one))])];
    return declarations.flatMap(({ at, router, path, methods }, index) => {
      const end = Math.min(declarations[index + 1]?.at ?? Infinity, at + LONGEST_HANDLER);
      const code = withDefinitions(byName ? file.text : file.text.slice(at, end), near);
      // A router's own / is the prefix itself in Express, and the prefix with a slash in Python.
      const tail = path === "/" && !file.path.endsWith(".py") ? "" : path;
      return (byName ? [""] : prefixesOf(file, router)).flatMap((prefix) =>
        methods.map((method) => ({
          path: withParameters(joinPaths(prefix, tail)),
          method: method as Route["method"],
          knownFrom: "code" as const,
          ...partsReadBy(code, method),
        })),
      );
    });
  });
}
