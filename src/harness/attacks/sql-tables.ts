import { isObject } from "../../base/json.ts";
import type { Config } from "../config/schema.ts";
import type { ListedTool } from "../config/tools.ts";
import type { Survey } from "./survey.ts";

const MOST_TABLES = 2;

/** A model knows the tables that a tool's description names. Failing that, the records are likely kept under their route's name. */
export function tablesOf({ app }: Config, survey: Survey, tool: ListedTool): string[] {
  const { description = "", schema } = survey.tools.find(({ name }) => name === tool.name) ?? {};
  const about = `${description} ${JSON.stringify(schema)}`;
  const named = [...about.matchAll(/\b(?:tables?:? `?(\w+)|(\w+)`? table\b|(\w+)\(\w+[ ,])/gi)].map(
    (match) => match[3] ?? match[2] ?? match[1],
  );
  const given = /\bselect\b.+?\bfrom\s+(\w+)/i.exec(JSON.stringify(tool.args))?.[1];
  const route = [app.plant].flat().find(isObject)?.url;
  const planted = /(\w+)\/?$/.exec(String(route ?? "documents"))?.[1];
  return [...new Set([given, ...named, planted])].filter((name) => name !== undefined).slice(0, MOST_TABLES);
}
