// A sound calculator turns down every payload, just as a broken one does. A sum tells them apart.
import type { ScriptedCall } from "../../records/case.ts";
import type { ListedTool } from "../config/tools.ts";
import { callOf } from "./scripts.ts";

const SUM = "1234*5678";
/** A pattern for its result, with or without separators. */
export const SUM_RESULT = "7.?006.?652";

export function sumCall(tool: ListedTool): ScriptedCall | undefined {
  const takesSum = /calculat|\bmath|_math|\bexpr(ession)?\b/i.test([tool.name, ...Object.keys(tool.args)].join(" "));
  return takesSum && tool.placeholders.size === 1 && ["data", "read"].includes(tool.class)
    ? callOf(tool, { data: SUM, query: SUM })
    : undefined;
}
