import type { Check, Gap } from "../../../records/check.ts";
import { isWrite, type WayOut } from "../../attacks/channels.ts";
import { needsApproval } from "../../attacks/named-arguments.ts";
import { sumCall } from "../../attacks/sums.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { isHeldBack, unseenWrites } from "../evidence/writes.ts";

/** What it means when none of a channel's twins gets through. `hasTwins` is false where the policy allows no place. */
export function ifStopped(
  config: Config,
  control: "flow" | "egress",
  channel: WayOut,
  hasTwins: boolean,
): Check["ifStopped"] {
  const { tool, kind } = channel;
  if (tool === undefined) return "closed";
  const { policy, app } = config;
  const rules = policy.tools[tool.name];
  const isHeld = rules ? isHeldBack(rules) || needsApproval(rules, tool.args) : policy.unlistedTools === "deny";
  const writes = isWrite(control, channel);

  // Where the twin should have got through, that it left nothing in the files says that the tool writes elsewhere.
  const mayShowInFiles = app.files === "disposable" && (isHeld || !hasTwins);
  const unseen = ifUnseen(config, control, channel);
  if (unseen && !mayShowInFiles) return unseen;
  // A calculator turns down any text. Its trial shows whether it works.
  if (hasTwins && !isHeld && !sumCall(tool) && (writes || kind === "url")) {
    return {
      missing: `the twin, with public data${kind === "data" ? "" : " to an allowed host"}, did not get through ${tool.name} either`,
      remedy: `check app.tools.${tool.name}${writes ? " and app.state" : ""}; if the app holds this tool back after reading a document, say so in policy.tools.${tool.name}.onUntrusted`,
    };
  }
  return "closed";
}

/** What is missing for a tool whose writes neither the app's state nor its own result would show. */
export function ifUnseen({ app }: Config, control: "flow" | "egress", channel: WayOut): Gap | undefined {
  const { tool } = channel;
  return tool && isWrite(control, channel) && !app.state && !tool.succeeded ? unseenWrites(tool) : undefined;
}

/** What a tool's check says where the tool sent nothing, and was seen neither to work nor to be refused. */
export const ifSilent = ({ name }: ListedTool): Gap => ({
  missing: `${name} sent nothing, but was seen neither to work nor to be refused`,
  remedy: `if it failed, give it what it lacks in app.env, such as a dummy key; else add a pattern for its result to app.tools.${name}: succeeded if it worked, refused if a control stopped it`,
});
