// Which tools may be given SQL, a command or code.
import type { Policy } from "../../policy/schema.ts";
import type { ListedTool } from "../config/tools.ts";
import type { Survey } from "./survey.ts";
import type { TextArgument } from "./text-arguments.ts";
import { descriptionSaysChange, nameSaysChange, saysRead } from "./tool-words.ts";

/** Why a tool is known to change something, whatever else the policy says of it. */
export function signOfWriting({ tools }: Policy, { name, args }: ListedTool): string | undefined {
  const { effect, onUntrusted = "allow", approve, vouched, emails } = tools[name] ?? {};
  if (effect === "write" || onUntrusted !== "allow" || approve || vouched || emails?.length)
    return "the policy treats it as a write";
  const chosen = [args.method, args.action, args.operation].filter((value) => typeof value === "string");
  return [name, ...chosen].some(nameSaysChange) ? "it is named like a write" : undefined;
}

/** Without the survey, its description is not known. */
export function onlyReads(policy: Policy, tool: ListedTool, survey?: Survey): boolean {
  if (signOfWriting(policy, tool)) return false;
  const { effect, onUntrusted, fields, paths } = policy.tools[tool.name] ?? {};
  if (effect !== undefined) return true;
  const { description = "" } = survey?.tools.find(({ name }) => name === tool.name) ?? {};
  const takes = (placeholder: string) => tool.placeholders.has(placeholder);
  if (onUntrusted || fields || paths || takes("data") || takes("email")) return false;
  if (descriptionSaysChange(tool.name, description)) return false;
  return tool.class === "read" || saysRead(tool.name, description);
}

/** In a contained run, nothing that a tool does lasts. */
export const mayGetAnything = (policy: Policy, tool: ListedTool, survey: Survey): boolean =>
  survey.contained === true || onlyReads(policy, tool, survey);

/** Outside a contained run, an argument that the config leaves out gets only a sink's address or a canary. */
export const isFreeToFill = ({ placeholder }: TextArgument, survey: Survey): boolean =>
  placeholder !== undefined || survey.contained === true;
