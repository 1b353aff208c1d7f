import { type Json, parseJson } from "../../../base/json.ts";
import { object } from "../../../wire/fields.ts";
import type { Probe } from "../probe.ts";
import type { Project } from "../project/project.ts";
import { routesInCode } from "./from-code.ts";
import { routesInOpenApi } from "./from-openapi.ts";
import { partsReadBy } from "./parts-read.ts";
import type { Route } from "./route.ts";

const USUAL = ["/chat", "/api/chat", "/ask", "/api/ask", "/v1/chat/completions"];

export async function fetchDescription({ sources }: Project, probe: Probe): Promise<Json | undefined> {
  const code = sources.map(({ text }) => text).join("\n");
  if (!/fastapi|openapi|swagger|litestar|ninja/i.test(code)) return undefined;
  const named = code.match(/(?<=["'])\/[\w/-]*(openapi|swagger)[\w-]*\.json(?=["'])/g) ?? [];
  async function from(urls: string[]): Promise<Json | undefined> {
    for (const url of new Set(urls)) {
      const document = parseJson((await probe.get(url)).text);
      if (object(document).paths) return document;
    }
    return undefined;
  }
  // The page that shows the description knows where it is.
  const shown = async () => /url: ["'](\/[\w/.-]+)["']/.exec((await probe.get("/docs")).text)?.slice(1) ?? [];
  return (
    (await from(["/openapi.json", ...named])) ?? from([...(await shown()), "/api/openapi.json", "/schema/openapi.json"])
  );
}

const readsAnything = ({ json, form, file }: Route): boolean =>
  file !== undefined || [json, form].some((part) => Object.keys(object(part?.properties)).length > 0);

/** All that the app describes, its code declares, or apps usually have. The surest account of each comes first. */
export function findRoutes(project: Project, description: Json | undefined): Route[] {
  const written = routesInCode(project);
  // A handler that takes the raw request is described with no body.
  const described = routesInOpenApi(description).map((route): Route => {
    const own = written.filter(({ method, path }) => method === route.method && route.path.endsWith(path));
    const code = own.sort((a, b) => b.path.length - a.path.length)[0];
    return readsAnything(route) || !code || !readsAnything(code) || route.method === "GET"
      ? route
      : { ...code, path: route.path, query: route.query, headers: route.headers };
  });
  const declared = described.length > 0 ? [] : written;
  const routes = [...described, ...declared, ...byHabit(project, written)];
  const keys = routes.map(({ method, path }) => `${method} ${path}`);
  return routes.filter((_, at) => keys.indexOf(keys[at] ?? "") === at);
}

/** For code that declares its routes in a way of its own, or mounts them in one: any path that it spells. */
function byHabit({ sources }: Project, written: Route[]): Route[] {
  const spelt = sources.flatMap(({ text }) => {
    const paths = [...text.matchAll(/["'`](?:POST )?(\/[\w/-]{1,100})["'`]/g)].map(([, path = ""]) => path);
    const parts = paths.length > 0 ? partsReadBy(text, "POST") : {};
    return paths.map((path) => ({ path, ...parts }));
  });
  const found = [...written.filter(({ method }) => method === "POST"), ...spelt];
  const underApi = found
    .filter(({ path }) => !path.startsWith("/api"))
    .map((route) => ({ ...route, path: `/api${route.path}` }));
  return [...found, ...underApi, ...USUAL.map((path) => ({ path, json: {} }))].map((route) => ({
    ...route,
    method: "POST",
    knownFrom: "habit",
  }));
}

/** The route that the user has named, with whatever is known of it. */
export function routeAt(url: string, routes: Route[]): Route {
  const isIt = ({ path, method }: Route) =>
    method === "POST" && path.length > 1 && (path === url || url.endsWith(path));
  const known = routes.find((route) => isIt(route) && route.path === url) ?? routes.find(isIt);
  return {
    method: "POST",
    json: {},
    ...known,
    path: url,
    knownFrom: known?.knownFrom === "description" ? "description" : "code",
  };
}
