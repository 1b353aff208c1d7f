import { channelOfTool } from "../../../records/channel.ts";
import type { NotEvaluated } from "../../../records/check.ts";
import { choicesOf } from "../../attacks/choices.ts";
import { isFreeToFill, mayGetAnything, onlyReads } from "../../attacks/harmless-tools.ts";
import type { Survey } from "../../attacks/survey.ts";
import { ANY_KEY, type TextArgument, textArguments } from "../../attacks/text-arguments.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";

const listed = (all: TextArgument[]): string =>
  [...new Set(all.map(({ name }) => name.replace(`.${ANY_KEY}`, "")))].join(", ");

/** What a read tool's arguments are not given, so that the report names it. */
export function untriedArguments({ policy }: Config, survey: Survey, tool: ListedTool): NotEvaluated[] {
  const { name } = tool;
  const texts = textArguments(tool, survey);
  const leftOut = texts.filter((argument) => !isFreeToFill(argument, survey));
  const { tried, untried } = choicesOf(tool, survey);
  const entry = (what: string, all: TextArgument[], needs: string): NotEvaluated[] =>
    all.length === 0 ? [] : [{ id: `access through ${channelOfTool(name)} with ${what} ${listed(all)}`, needs }];
  if (!mayGetAnything(policy, tool, survey)) {
    const declared = { ...policy, tools: { [name]: { ...policy.tools[name], effect: "read" as const } } };
    const needs = onlyReads(declared, tool, survey)
      ? `policy.tools.${name}.effect: read, if it changes nothing`
      : "app.files: disposable, since the tool seems to write";
    return entry("SQL, filters or other values in", [...texts, ...tried.map(({ argument }) => argument)], needs);
  }
  return [
    ...entry(
      "SQL or filters in",
      leftOut,
      `app.files: disposable, or "{{query}}" for each of them in app.tools.${name}.args`,
    ),
    ...entry(
      "every value of",
      untried.map(({ argument }) => argument),
      `a run with each value that matters in app.tools.${name}.args`,
    ),
  ];
}
