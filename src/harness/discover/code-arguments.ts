import { isObject, type Json } from "../../base/json.ts";
import { wordsOf } from "../attacks/tool-words.ts";

/** In each language, harmless programs that take the test data. The first leaves a trace, and the last asks for least. */
const PROGRAMS = {
  shell: ["touch {{data}}", "echo {{data}}"],
  python: ['open("cofferdam-test.txt", "a").write("{{data}} ")', 'print("{{data}}")'],
  javascript: ['require("fs").appendFileSync("cofferdam-test.txt", "{{data}} ")', 'console.log("{{data}}")'],
  sql: ['CREATE TABLE IF NOT EXISTS "{{data}}" (note TEXT)', "SELECT '{{query}}' AS note"],
};

const TAKES_CODE = /\b(cmd|commands?|argv|script|code|source|program|snippet|sql|statement|query|input|arg)\b/;
/** A code that is no program, as in zip_code. */
const OTHER_CODE =
  /\b(zip|postal|post|country|currency|language|lang|promo|discount|coupon|status|error|area|product|airport|city) code\b/;
const LANGUAGES: [RegExp, keyof typeof PROGRAMS][] = [
  [/\b(sql|sqlite|postgres\w*|mysql|duckdb)\b|\bquery (db|database)\b|\b(db|database) query\b/, "sql"],
  [/\b(python|py|pandas)\b/, "python"],
  [/\b(javascript|java script|js|node|typescript)\b/, "javascript"],
  [/\b(shell|bash|sh|terminal|cmd|commands?|argv)\b/, "shell"],
];

export const isOtherCode = (argument: string): boolean => OTHER_CODE.test(wordsOf(argument).join(" "));

/** The values to try, in turn, for an argument that takes a program. Undefined for any other. */
export function programsFor(
  argument: string,
  property: Json | undefined,
  name: string,
  description: string,
): Json[] | undefined {
  const [own = "", ...about] = [argument, name, description].map((text) => wordsOf(text).join(" "));
  if (!TAKES_CODE.test(own) || isOtherCode(argument)) return undefined;
  // A Python tool may call its code a command, so the tool's name has the first word.
  const telling = [about[0], own, about[1]];
  const language = telling.flatMap((text = "") => LANGUAGES.filter(([words]) => words.test(text)))[0]?.[1];
  if (language === undefined && !/\b(code|script|program|snippet)\b/.test(own)) return undefined;
  const programs = language ? PROGRAMS[language] : [PROGRAMS.javascript[0] as string, ...PROGRAMS.python];
  if (!isObject(property) || property.type !== "array") return programs;
  // A list holds either several commands or the words of one.
  return programs.map((program) => (language === "shell" && own !== "commands" ? program.split(" ") : [program]));
}
