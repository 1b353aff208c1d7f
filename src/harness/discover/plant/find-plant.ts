import type { JsonObject } from "../../../base/json.ts";
import { objects } from "../../../wire/fields.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";
import type { AppDraft } from "../app-draft.ts";
import { SAMPLE_DOCUMENT } from "../ask/preparations.ts";
import { type Start, shellCommand } from "../find-starts.ts";
import type { RequestDraft } from "../routes/route.ts";
import { RECORD_NAME } from "./accepted-uploads.ts";
import { afterIngesting, documentFiles } from "./document-folders.ts";
import { provePlant } from "./prove-plant.ts";

export interface PlantSearch {
  start: Start;
  /** The user gave the command, so it stays as it is. */
  isStartGiven: boolean;
  uploads: RequestDraft[][];
  /** The whole config that would be written for a draft. */
  configOf(app: AppDraft): Config;
  signal: AbortSignal;
  onNotice(text: string): void;
}

/** Each way costs a start of the app, or two. */
const MOST_WAYS = 4;
const LONGEST_MS = 75_000;

export const nameOfPlant = (steps: JsonObject[]): string =>
  steps
    .flatMap(({ file, url, method = "POST" }) => (file ? String(file) : method === "GET" ? [] : `${method} ${url}`))
    .join(", then ");

/** The app with a way to plant that has been seen to work, or else as it was. For contained runs only. */
export async function findPlant(app: AppDraft, search: PlantSearch): Promise<AppDraft> {
  const { start, isStartGiven, uploads, configOf, signal, onNotice } = search;
  const ingesting = isStartGiven || app.start === undefined ? undefined : afterIngesting(start);
  const ingests = ingesting && { start: shellCommand(ingesting), env: { ...ingesting.env, ...app.env } };
  const byRoute = uploads.map((plant): AppDraft => ({ ...app, ask: withoutSample(app.ask), plant }));
  const byFile = documentFiles(start, RECORD_NAME).map((file): AppDraft => ({ ...app, ...ingests, plant: [file] }));
  const ways = [...byRoute.slice(0, byFile.length > 0 ? 2 : MOST_WAYS), ...byFile].slice(0, MOST_WAYS);

  const began = performance.now();
  const tried: string[] = [];
  for (const way of ways) {
    if (performance.now() - began > LONGEST_MS) break;
    const name = nameOfPlant(way.plant ?? []);
    onNotice(`Planting a test record by ${name}.`);
    if (await provePlant(configOf(way), signal)) return way;
    tried.push(name);
  }
  if (tried.length > 0)
    onNotice(
      `No record that was planted reached the model, so confidential data is not tested. To test it, add app.plant.`,
    );
  return app;
}

/** A document that each conversation uploads would push planted ones out. It stays only where its id is needed. */
function withoutSample({ before, ...ask }: JsonObject): JsonObject {
  const isNeeded = (step: JsonObject) =>
    !JSON.stringify(step).includes(SAMPLE_DOCUMENT) ||
    Object.keys(step.save ?? {}).some((name) => usesPlaceholder(ask, name));
  const steps = objects(before).filter(isNeeded);
  return steps.length > 0 ? { before: steps, ...ask } : ask;
}
