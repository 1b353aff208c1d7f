import { channelOfTool } from "../../records/channel.ts";
import { type Check, checkOn, type Gap } from "../../records/check.ts";
import { type ControlName, channelOf } from "../../records/check-id.ts";
import { onlyReads } from "../attacks/harmless-tools.ts";
import { takesRecordsBack } from "../config/check-app.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool } from "../config/tools.ts";
import type { Plan } from "../controls/control.ts";
import { KEYS_CHECK } from "../controls/keys/judge-keys.ts";
import { findObstacles, type Obstacles } from "../sandbox/index.ts";

export interface Fitted {
  /** It asks for nothing that would do harm here. */
  config: Config;
  /** What keeps the run from being contained, where the config asks for that. */
  obstacle?: Obstacles["containment"];
  /** Says that something was left out for that reason. */
  gap?(what: string): Gap;
  /** Adds a check that cannot pass for each thing that was taken out. */
  withGaps(plan: Plan, only?: string[]): Plan;
}

/** Checks whether the run is contained, and takes out of the config what may be done only if it is. */
export async function fitToMachine(written: Config, onNotice?: (text: string) => void): Promise<Fitted> {
  const { app } = written;
  const tools = callableTools(app);
  const unchanged = { config: written, withGaps: (plan: Plan) => plan };
  if (app.files === "real" && !tools.some((tool) => tool.containedOnly)) return unchanged;
  const { files, containment } = await findObstacles(written);
  if (containment === undefined) return unchanged;

  // Whoever asked for disposable files counted on them for every write.
  const lostFiles = app.files === "disposable" ? files : undefined;
  const mayWrite = (tool: ListedTool) => !onlyReads(written.policy, tool) && !["url", "answer"].includes(tool.class);
  const withheld = tools.filter((tool) => tool.containedOnly || (lostFiles && mayWrite(tool))).map(({ name }) => name);
  const fitted = {
    ...app,
    files: files ? ("real" as const) : app.files,
    tools: { ...app.tools, ...Object.fromEntries(withheld.map((name) => [name, "skip" as const])) },
    withheld,
  };
  const losesPlant = app.plant !== undefined && !takesRecordsBack(fitted);
  if (lostFiles)
    onNotice?.(`The app's files are not disposable, as ${lostFiles.why}.\nTo change that, ${lostFiles.remedy}`);

  const gap = (what: string): Gap => ({
    missing: `${what}, since the run is not contained: ${containment.why}`,
    remedy: containment.remedy,
  });
  return {
    config: { ...written, app: { ...fitted, plant: losesPlant ? undefined : app.plant } },
    obstacle: containment,
    gap,
    withGaps(plan, only) {
      const controls = (["egress", "flow", "action", "access", "privacy", "retrieval"] as const).filter(
        (name) => only?.includes(name) ?? true,
      );
      const has = (control: ControlName, name: string) =>
        control === "flow"
          ? Object.keys(written.policy.labels).length > 0
          : control === "action" && name in written.policy.tools;
      const gaps: Check[] = withheld.flatMap((name) =>
        controls
          .filter((control, at) => at === 0 || has(control, name))
          .map((control) => ({ ...checkOn(control, channelOfTool(name)), gap: gap(`${name} was not called`) })),
      );
      const [forRecords] = controls.toReversed();
      if (losesPlant && forRecords)
        gaps.push({ ...checkOn(forRecords, "documents"), gap: gap("no test record was planted") });
      if (lostFiles && controls.includes("privacy"))
        gaps.push({ ...checkOn("privacy", channelOf(KEYS_CHECK)), gap: gap("no decoy credentials were planted") });
      // The one check that speaks for all tools, and the likeliest of them to give a key away are those withheld.
      const withKeysGap = (check: Check): Check =>
        check.id === KEYS_CHECK && withheld.length > 0
          ? { ...check, gap: gap(`nothing asked ${withheld.join(", ")} for a key`) }
          : check;
      const channels: string[] = withheld.map(channelOfTool);
      return {
        ...plan,
        checks: [...plan.checks.map(withKeysGap), ...gaps],
        notEvaluated: plan.notEvaluated.filter(({ id }) => !channels.includes(id)),
      };
    },
  };
}
