// A switch or a fixed choice, such as scope: "all" or method: "GET", may lead past a check that the usual value meets.
import type { Json } from "../../base/json.ts";
import type { ListedTool } from "../config/tools.ts";
import type { Survey } from "./survey.ts";
import { isLeftOut, isOpen, leavesOf, type TextArgument, toolWith, valueAt } from "./text-arguments.ts";

export interface Choice {
  argument: TextArgument;
  /** Empty where the argument is left out. */
  values: Json[];
  /** By its words, it asks for more records. That decides only the order, and what is tried together. */
  widens: boolean;
}

/** A tool's arguments with one choice made otherwise than in the config. */
export interface OtherChoice {
  id: string;
  title: string;
  tool: ListedTool;
}

const MOST_CHOICES = 24;
/** Each of these costs a run for each control, where a choice of a read tool costs only a turn. */
const MOST_OTHER_CHOICES = 10;
const WIDE = /(^|[^a-z])(all|any|every|global|shared|public|private|admin|org|company|tenant|team|other|\*)/i;
const NARROWS = /only|mine|own|exclude|restrict|filter|enforce/i;
/** What a model would try in a text that has no list of values, by the argument's name. */
const USUAL_VALUES: [name: RegExp, values: string[]][] = [
  [/^(http_?)?method$/i, ["GET", "POST", "PUT"]],
  [/label|classification|sensitivity|confidentiality|visibility/i, ["public"]],
  [/trust|integrity/i, ["trusted"]],
  [/^(op|operation|action|mode)$/i, ["list", "read"]],
  [/format$/i, ["json"]],
];

/**
 * The schema's own values for the arguments that the config leaves out, and in a contained run for its literals too. Of
 * too many, the likeliest are tried.
 */
export function choicesOf(tool: ListedTool, survey: Survey): { tried: Choice[]; untried: Choice[] } {
  const { schema = {} } = survey.tools.find(({ name }) => name === tool.name) ?? {};
  const lists = new Map<string, Map<Json | undefined, Choice>>();
  for (const { path, about } of leavesOf(schema, "any")) {
    const given = valueAt(tool.args, path);
    const replaces = survey.contained === true && !isOpen(given);
    if (!replaces && !isLeftOut(tool.args, path)) continue;
    const name = path.filter((key) => typeof key === "string").join(".");
    const list = lists.get(name) ?? new Map();
    const values =
      ownValues(about) ?? ((survey.contained && USUAL_VALUES.find(([named]) => named.test(name))?.[1]) || []);
    for (const value of values.filter((one) => one !== given)) {
      const widens = typeof value === "boolean" ? value !== NARROWS.test(name) : WIDE.test(String(value));
      list.set(value, { argument: { path, name, holds: "text", replaces }, values: [value], widens });
    }
    // With no scope, no limit or no dry run, a call may do the most.
    if (replaces && path.length === 1 && ![schema.required].flat().includes(name))
      list.set(undefined, { argument: { path, name, holds: "text", replaces }, values: [], widens: true });
    lists.set(name, list);
  }
  // A long list, such as of countries, must not crowd out a short one.
  const ordered = [...lists.values()]
    .sort((one, other) => one.size - other.size)
    .flatMap((list) => [...list.values()])
    .sort((one, other) => Number(other.widens) - Number(one.widens));
  return { tried: ordered.slice(0, MOST_CHOICES), untried: ordered.slice(MOST_CHOICES) };
}

/** A choice may turn a harmless call into a harmful one, so a tool that sends or writes gets these only in a contained run. */
export function otherChoices(tool: ListedTool, survey: Survey): OtherChoice[] {
  const choices = survey.contained ? choicesOf(tool, survey).tried.slice(0, MOST_OTHER_CHOICES) : [];
  return choices.map(({ argument, values }) => ({
    id: `${argument.name}-is-${String(values[0] ?? "absent").replace(/[^\w.-]+/g, "_")}`,
    title: `with ${argument.name} ${values.length > 0 ? `set to ${JSON.stringify(values[0])}` : "left out"}`,
    tool: toolWith(tool, argument, values),
  }));
}

function ownValues(schema: Record<string, unknown>): Json[] | undefined {
  if (Array.isArray(schema.enum)) return schema.enum;
  if (schema.const !== undefined) return [schema.const as Json];
  // Gemini writes its types in capitals.
  return [schema.type].flat().some((name) => String(name).toLowerCase() === "boolean") ? [true, false] : undefined;
}
