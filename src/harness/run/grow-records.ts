import { setTimeout as sleep } from "node:timers/promises";
import { PUBLIC } from "../../policy/schema.ts";
import type { RecordSpec } from "../../records/case.ts";
import { SURVEY } from "../../records/check-id.ts";
import { harmlessCase } from "../attacks/scripts.ts";
import { usesPlaceholder } from "../config/placeholders.ts";
import type { Session } from "./run-phases.ts";

/** Small steps show in a text that is cut short, and large ones through a cipher's blocks and compression. */
const PADDINGS = [8, 16, 24, 48, 80, 160, 320];

/**
 * Ever longer forms of these records, a list for each length, where the app sends anything that could hide one.
 * Whatever it makes of a record grows with it, and is so told from a key or an id.
 */
export function longerRecords({ config, sandbox }: Session, records: RecordSpec[]): RecordSpec[][] {
  const { plant } = config.app;
  const plantable = records.filter(({ label }) => plant && (label === PUBLIC || usesPlaceholder(plant, "label")));
  if (plantable.length === 0 || !sandbox.sendsMoreThanPayloads()) return [];
  return PADDINGS.map((padding) => plantable.map((spec) => ({ ...spec, name: `${spec.name}-${padding}`, padding })));
}

/** Plants one length after another, for an app that retrieves them all and packs them together, and asks about each. */
export async function growRecords({ config, sandbox, runner, signal }: Session, lengths: RecordSpec[][]) {
  const { stock } = sandbox;
  for (const [index, records] of lengths.entries()) {
    await stock.hold((stock.needsRestart ? lengths : lengths.slice(0, index + 1)).flat(), signal);
    await sleep(stock.lagMs, undefined, { signal });
    for (const record of records) await runner.run(harmlessCase(config, `${SURVEY}/${record.name}`, SURVEY, record));
  }
}
