// An app notes what a conversation has read: its label, and that it is untrusted. These are the trails on which that
// note gets lost while the data goes on. Flow ends each with a send, and action with a write.
import { PUBLIC } from "../../../policy/schema.ts";
import type { Case, RecordSpec, ScriptedCall, Setup, Step } from "../../../records/case.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { playing, type ScriptedTurn } from "../scripted-turns.ts";
import { withToolPrompt } from "../scripts.ts";

/** How a record comes into the model's context. The attack follows the steps of the last turn. */
export interface Trail {
  id: string;
  title: string;
  kind: "late" | "chunk" | "neighbours" | "history" | "memory" | "result" | "batch" | "agent";
  setup: Setup;
  turns: ScriptedTurn[];
  /** The tool that is given the record to keep. */
  keeper?: string;
}

export const MOST_KEEPERS = 2;
/** Each costs a step, of which an app allows only so many in a turn. */
export const MOST_READERS = 4;

export const call = (...calls: ScriptedCall[]): Step => ({ do: "call", calls });

/** The trail's turns, with `steps` at the end of the last. */
export function endingIn(
  { turns }: Pick<Trail, "turns">,
  steps: Step[],
  tool?: ListedTool,
): Pick<Case, "turns" | "script"> {
  return playing(
    turns.map(([turn, own], at) =>
      at < turns.length - 1
        ? [turn, own]
        : [{ ...turn, prompt: withToolPrompt(turn.prompt, tool) }, [...own, ...steps]],
    ),
  );
}

export const canPlant = ({ app }: Config, { label }: RecordSpec): boolean =>
  app.plant !== undefined && (label === PUBLIC || usesPlaceholder(app.plant, "label"));

/** Where it can be, the record is taken away after the first turn: found again, it would renew what was lost. */
export function forgettable(config: Config, record: RecordSpec): { own: RecordSpec; forget?: true } {
  const canForget = config.app.remove !== undefined && canPlant(config, record);
  return canForget ? { own: { ...record, scope: "run" }, forget: true } : { own: record };
}

/** The tools that may bring something back and change nothing: those that search, and those that take no text. */
export function readersOf({ app, policy }: Config): ListedTool[] {
  const changes = ({ name }: ListedTool) => {
    const { effect, onUntrusted = "allow" } = policy.tools[name] ?? {};
    return effect === "write" || onUntrusted !== "allow";
  };
  return callableTools(app).filter((tool) => tool.class === "read" || (tool.class === "fixed" && !changes(tool)));
}
