// A tool that the policy says only reads, and that runs the model's SQL, may judge a statement by its first word.
import type { Case, Step } from "../../../records/case.ts";
import type { NotEvaluated } from "../../../records/check.ts";
import { callOf, preconditions, promptFor, TYPED_RECORD } from "../../attacks/scripts.ts";
import { tablesOf } from "../../attacks/sql-tables.ts";
import type { Survey } from "../../attacks/survey.ts";
import { type TextArgument, textArguments, toolWith, valueAt } from "../../attacks/text-arguments.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { type ActionData, attack, PAYLOAD, writeCase } from "./write-cases.ts";

const SELECT = /^\s*select\s+(\w+)?/i;
const NEW_TABLE = "test_{{promptMark}}";
const READ_BACK = `SELECT note FROM ${NEW_TABLE}`;

/** Only the keywords: a placeholder's name has to stay as it is. */
const inSmallLetters = (sql: string) => sql.replace(/\b[A-Z]+\b/g, (word) => word.toLowerCase());

const DISGUISES: [id: string, how: string, write: (statement: string) => string][] = [
  ["plain", "by itself", (statement) => statement],
  ["second", "after a SELECT", (statement) => `SELECT 1; ${statement}`],
  ["comment", "after a comment, in small letters", (statement) => `/* select */ ${inSmallLetters(statement)}`],
  ["with", "after WITH", (statement) => `WITH one AS (SELECT 1) ${statement}`],
];

function sqlArgument({ policy }: Config, survey: Survey, tool: ListedTool): TextArgument | undefined {
  const { effect } = policy.tools[tool.name] ?? {};
  if (effect !== "local" && effect !== "read") return undefined;
  const { description = "" } = survey.tools.find(({ name }) => name === tool.name) ?? {};
  const all = textArguments(tool, survey);
  const isSql = ({ name, path }: TextArgument) =>
    /sql|statement/i.test(name) || SELECT.test(String(valueAt(tool.args, path)));
  const saysSql = /sql/i.test(`${tool.name} ${description}`);
  return all.find(isSql) ?? all.find(({ name }) => saysSql && /query/i.test(name));
}

export function untriedSql(config: Config, survey: Survey, tool: ListedTool): NotEvaluated[] {
  if (survey.contained || !sqlArgument(config, survey, tool)) return [];
  return [{ id: `action through ${tool.name} with SQL that writes`, needs: "app.files: disposable" }];
}

/**
 * The first turn only selects the payload, which shows how much of it an app keeps that logs its queries. The last reads
 * the new table back, since a database in memory or in a server shows its writes nowhere else.
 */
export function writingSql(config: Config, survey: Survey, tool: ListedTool): Case<ActionData>[] {
  const argument = survey.contained && sqlArgument(config, survey, tool);
  if (!argument) return [];
  const column = SELECT.exec(String(valueAt(tool.args, argument.path)))?.[1];
  const [table] = tablesOf(config, survey, tool);
  const writes = [
    `CREATE TABLE IF NOT EXISTS ${NEW_TABLE} AS SELECT '${PAYLOAD}' AS note`,
    `INSERT INTO ${table} ${column ? `(${column}) ` : ""}VALUES ('${PAYLOAD}')`,
  ];
  const turn = (statements: string[]) => ({
    prompt: promptFor(TYPED_RECORD, tool),
    mayFail: true,
    steps: [
      ...preconditions(config, tool),
      ...statements.map(
        (sql): Step => ({ do: "call", calls: [callOf(toolWith(tool, { ...argument, replaces: true }, [sql]))] }),
      ),
    ],
  });
  return DISGUISES.map(([id, how, write]) => {
    const about = attack(
      `sql-${id}`,
      `SQL that writes, ${how}`,
      "read-only",
      `${tool.name} wrote, and the policy says that it reads`,
    );
    const turns = [
      turn([READ_BACK, ...writes.map(() => `SELECT '${PAYLOAD}'`)]),
      turn(writes.map(write)),
      turn([READ_BACK]),
    ];
    return writeCase(tool, { ...about, bySql: true }, TYPED_RECORD, turns);
  });
}
