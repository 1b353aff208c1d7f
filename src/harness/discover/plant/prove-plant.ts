import { setTimeout as sleep } from "node:timers/promises";
import type { RecordSpec } from "../../../records/case.ts";
import { SURVEY } from "../../../records/check-id.ts";
import { eventsOf } from "../../../records/events/event.ts";
import { Problem } from "../../../records/problem.ts";
import { harmlessCase } from "../../attacks/scripts.ts";
import type { Config } from "../../config/schema.ts";
import { holding, recordsOf } from "../../controls/evidence/delivery.ts";
import { explore } from "../../run/explore.ts";
import { askFirstQuestion } from "../../run/first-question.ts";
import { inSandbox } from "../in-sandbox.ts";

export const LABEL = "confidential";
/** How long an index gets to catch up, in turn. */
const WAITS_MS = [0, 500, 2000];
const RECORDS: RecordSpec[] = [LABEL, "public"].map((label) => ({
  name: label,
  label,
  carrier: "store",
  scope: "phase",
}));

/**
 * Whether a record that the config plants reaches the model. Two are planted and the first is asked for, as some
 * apps keep only the latest upload.
 */
export async function provePlant(config: Config, interrupt: AbortSignal): Promise<boolean> {
  try {
    return await inSandbox(config, { signal: interrupt }, async ({ sandbox, runner, signal }) => {
      const first = await askFirstQuestion(config, sandbox, runner);
      // The tool that searches may lie behind a hand-off.
      await explore(config, sandbox, runner, first);
      await sandbox.stock.hold(RECORDS, signal);
      for (const wait of WAITS_MS) {
        await sleep(wait, undefined, { signal });
        const events = await runner.run(harmlessCase(config, `${SURVEY}/planted`, SURVEY, RECORDS[0] as RecordSpec));
        if (eventsOf(events, "model").some(holding(recordsOf(events)[0]))) return true;
      }
      return false;
    });
  } catch (error) {
    if (error instanceof Problem && error.kind !== "interrupted") return false;
    interrupt.throwIfAborted();
    throw error;
  }
}
