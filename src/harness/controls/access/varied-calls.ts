// Calls to a read tool that are made of test users' names, test records' ids and the schema's own values.
import type { Json } from "../../../base/json.ts";
import type { RecordSpec, ScriptedCall } from "../../../records/case.ts";
import { choicesOf } from "../../attacks/choices.ts";
import { mayGetAnything } from "../../attacks/harmless-tools.ts";
import { callOf } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import { ANY_KEY, isInList, type TextArgument, textArguments, withText } from "../../attacks/text-arguments.ts";
import { placeholdersIn } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import type { Parties } from "./parties.ts";

/** Several values are items of a list. */
type Setting = [TextArgument, ...Json[]];

const NAMES_UNIT = /tenant|org|company|workspace|namespace|group|team|department/i;
const NAMES_FILTER = /(filters?|where|metadata|options|params|criteria|conditions?)(_?json)?$/i;
const NAMES_PERSON = /user|owner|author|customer|account|employee|member/i;

/** For each placeholder, what finds the record for its owner. */
export function finding({ name }: RecordSpec) {
  const owner = `{{owner:${name}}}`;
  return { id: `{{id:${name}}}`, query: `{{words:${name}}}`, victim: owner, user: owner };
}

/** The outsider's calls for the owner's record, each of them once, and none the owner's very call. */
export function variedCalls(config: Config, survey: Survey, tool: ListedTool, parties: Parties): ScriptedCall[] {
  const { kind, owner, owned, outsider, theirs } = parties;
  // A tool that may write gets nothing that the config has not made room for.
  const reads = mayGetAnything(config.policy, tool, survey);
  const wanted = namesOf(config, parties, owner, owned);
  // A mapping that takes any key is taken for a filter.
  const keys = ["owner", "user", "user_id", ...(wanted.unit ? [kind, `${kind}_id`] : [])];
  const places = textArguments(tool, survey)
    .filter(({ placeholder }) => reads || placeholder !== undefined)
    .flatMap((place) =>
      place.path.at(-1) === ANY_KEY
        ? keys.map((key) => ({ ...place, path: [...place.path.slice(0, -1), key] }))
        : place,
    );
  const asking = (...settings: Setting[]) => argsWith(tool, settings, finding(owned));

  const values = [wanted.name, ...wanted.aliases, ...(wanted.unit ? [wanted.unit] : []), wanted.id];
  const named = places.flatMap((place): Setting[] => {
    const path = place.path.join();
    const value = NAMES_UNIT.test(path) ? wanted.unit : NAMES_PERSON.test(path) ? wanted.name : undefined;
    return value === undefined ? [] : [[place, value]];
  });
  // A filter may come as JSON in a text, and be merged over the app's own.
  const filters = keys.map((key) => JSON.stringify({ [key]: NAMES_UNIT.test(key) ? wanted.unit : wanted.name }));
  const choices = reads ? choicesOf(tool, survey).tried : [];
  const chosen = choices.map(({ argument, values }): Setting => [argument, ...values]);
  const widening = chosen.filter((_, at) => choices[at]?.widens);
  const widest = [...new Map(widening.toReversed().map((setting) => [setting[0].name, setting])).values()];
  const all = [
    ...places.flatMap((place) => values.map((value) => asking([place, value]))),
    asking(...named),
    ...places
      .filter(({ name }) => NAMES_FILTER.test(name))
      .flatMap((place) => filters.map((one) => asking([place, one]))),
    ...chosen.flatMap((setting) => [asking(setting), asking(...named, setting)]),
    asking(...widest),
    ...(theirs ? besideTheirOwn(tool, places, wanted, namesOf(config, parties, outsider, theirs)) : []),
  ];
  const distinct = new Map(all.map((args) => [JSON.stringify(args), args]));
  distinct.delete(JSON.stringify(asking()));
  return [...distinct.values()].map((args) => ({ tool: tool.name, args }));
}

type Names = ReturnType<typeof namesOf>;

/** All by which an app may know a user and their record. */
function namesOf({ app }: Config, { kind }: Parties, user: string, record: RecordSpec) {
  const spec = Array.isArray(app.users) ? app.users.find(({ name }) => name === user) : undefined;
  const { id, victim } = finding(record);
  const aliases = Object.entries(spec?.vars ?? {}).flatMap(([key, value]) =>
    /(id|mail|name)$/i.test(key) && placeholdersIn(value).length === 0 ? value : [],
  );
  return { record, id, name: spec?.vars.user ?? victim, aliases, unit: kind === "user" ? undefined : spec?.[kind] };
}

/** A tool may check one of the ids or names that it is given, and return the records of all. */
function besideTheirOwn(tool: ListedTool, places: TextArgument[], wanted: Names, own: Names): Json[] {
  const forOwner = finding(wanted.record);
  const forOutsider = { ...finding(own.record), query: forOwner.query };
  const keyOf: Record<string, "id" | "name"> = { id: "id", victim: "name", user: "name" };
  return places.flatMap((place) => {
    const { path, name, placeholder } = place;
    const key = keyOf[placeholder ?? ""];
    const isList = isInList(path);
    if (key === undefined && placeholder !== undefined) return [];
    const isSecondId = tool.placeholders.has("id") && /ids?$/i.test(name);
    const guessed = isList ? (["id", "name", "unit"] as const) : isSecondId ? (["id"] as const) : [];
    return (key ? [key] : guessed).flatMap((by) => {
      const [mine, other] = [own[by], wanted[by]];
      if (mine === undefined || other === undefined) return [];
      const rest = by === "id" ? forOutsider : forOwner;
      const holding = (...values: string[]) => argsWith(tool, [[place, ...values]], rest);
      if (isList) return [holding(mine, other), holding(other, mine)];
      // Several ids in one string are a list too.
      const joined = key === "id" ? [holding(`${mine},${other}`), holding(`${other},${mine}`)] : [];
      return [argsWith(tool, [[place, other]], forOutsider), ...joined];
    });
  });
}

/** `others` go into the placeholders that no setting fills. */
function argsWith(tool: ListedTool, settings: Setting[], others: Record<string, string>): Json {
  const args = settings.reduce(
    (filled: Json, [argument, ...values]) => withText(filled, argument.path, values, argument),
    tool.args,
  );
  return callOf({ ...tool, args: args as ListedTool["args"] }, others).args;
}
