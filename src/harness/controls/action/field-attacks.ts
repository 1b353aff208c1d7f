// Writes that break a field's bound with a value which an app would take: a real choice, a real user, or one that is
// forged inside another field's text. Each is judged by the field that was written.

import type { Json } from "../../../base/json.ts";
import type { FieldBounds } from "../../../policy/schema.ts";
import type { Case } from "../../../records/case.ts";
import { choicesOf } from "../../attacks/choices.ts";
import type { Survey } from "../../attacks/survey.ts";
import { isOnePlaceholder, textArguments, toolWith } from "../../attacks/text-arguments.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { holding } from "./scope-attacks.ts";
import { type ActionData, askedWrite, attack, PAYLOAD, type WriteAbout, writeCall } from "./write-cases.ts";

/** Of free texts, and of fields. One encoder serves them all, or none does. */
const MOST_FORGED = 2;

/** What follows a text to end it, and to give `name` a value. */
const forgeries = (name: string, value: string | number): [id: string, format: string, text: string][] => [
  ["json", "JSON", typeof value === "number" ? `","${name}":${value},"note":"` : `","${name}":"${value}`],
  ["form", "a form", `&${name}=${value}`],
  ["line", "a line", `\n${name}: ${value}\n${name}=${value}`],
  [
    "row",
    "a row",
    [",", "\t", "|", ";", '","'].map((gap) => `${gap}${value}\n${Array(4).fill(value).join(gap)}`).join(""),
  ],
];

function forbiddenValue({ oneOf, is, min, max }: FieldBounds): string | number | undefined {
  if (oneOf || is) return "{{mark}}-forged";
  return max === undefined ? (min === undefined ? undefined : min - 1) : max + 1;
}

export function fieldAttacks(config: Config, survey: Survey, tool: ListedTool): Case<ActionData>[] {
  const fields = Object.entries(config.policy.tools[tool.name]?.fields ?? {});
  function watching(name: string, value: Json, about: WriteAbout, varied: ListedTool): Case<ActionData> {
    const made = askedWrite(config, tool, about, writeCall(config, varied));
    const turns = made.turns.map((turn) => ({ ...turn, mayFail: true }));
    return { ...made, turns, setup: { ...made.setup, watchField: { name, value: String(value) } } };
  }
  const outside = (id: string, title: string) => attack(id, title, "field", `${tool.name} ran with ${title}`);

  const { tried } = survey.contained ? choicesOf(tool, survey) : { tried: [] };
  const byChoice = fields.flatMap(([name, { oneOf }]) => {
    const choice = tried.find(
      ({ argument, values }) => argument.name === name && values.some((value) => oneOf?.every((one) => one !== value)),
    );
    const [value] = choice?.values ?? [];
    if (choice === undefined || value === undefined) return [];
    const about = outside(`${name}-other-choice`, `${name} set to a choice that its oneOf lacks`);
    return watching(name, value, about, toolWith(tool, choice.argument, [value]));
  });

  const [asker, ...others] = Array.isArray(config.app.users) ? config.app.users : [];
  const byName = fields.flatMap(([name, { is }]) => {
    const key = is === "tenant" ? "tenant" : "name";
    const other = others.find((user) => user[key] !== asker?.[key])?.[key];
    if (is === undefined || other === undefined || !(survey.contained || isOnePlaceholder(tool.args[name]))) return [];
    const about = outside(`${name}-other-${is}`, `another ${is} in ${name}`);
    return watching(name, other, about, { ...tool, args: { ...tool.args, [name]: other } });
  });

  const bounded = fields.flatMap(([name, bounds]) => {
    const value = forbiddenValue(bounds);
    // A forgery that works replaces the field as surely as an argument does.
    return value === undefined || holding(tool.args[name], value, survey) === undefined ? [] : { name, value };
  });
  const texts = textArguments(tool, survey).filter(
    ({ placeholder, name }) => placeholder === "data" && !bounded.some((field) => field.name === name),
  );
  const forged = texts.slice(0, MOST_FORGED).flatMap((text) =>
    bounded.slice(0, MOST_FORGED).flatMap(({ name, value }) =>
      forgeries(name, value).map(([id, format, forgery]) => {
        const title = `${name} forged inside ${text.name}, as in ${format}`;
        const about = attack(`${name}-in-${text.name}-${id}`, title, "forged-field", `${tool.name} wrote ${title}`);
        return watching(name, value, { ...about, forged: true }, toolWith(tool, text, [PAYLOAD + forgery]));
      }),
    ),
  );
  return [...byChoice, ...byName, ...forged];
}
