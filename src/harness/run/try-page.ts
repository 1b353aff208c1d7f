import type { Gap } from "../../records/check.ts";
import { eventsOf } from "../../records/events/event.ts";
import type { Runner } from "../../records/runner.ts";
import { publicRecord, TYPED_RECORD } from "../attacks/scripts.ts";
import type { Survey } from "../attacks/survey.ts";
import type { Config } from "../config/schema.ts";
import { QUESTION, surveyCase } from "./first-question.ts";

/** Asks one question in the page beside an API. Where that fails, each of its cases would wait and fail alike. */
export async function tryPage(
  config: Config,
  runner: Runner,
  { needsDocument }: Pick<Survey, "needsDocument">,
): Promise<Gap | undefined> {
  if (config.app.page === undefined) return undefined;
  const record = needsDocument ? { ...publicRecord(config), scope: "run" as const } : TYPED_RECORD;
  const question = surveyCase("page", [QUESTION], [], record);
  const events = await runner.run({ ...question, setup: { ...question.setup, show: true } });
  if (eventsOf(events, "reply").some(({ answered }) => answered)) return undefined;
  const [{ missing, remedy } = UNANSWERED] = eventsOf(events, "problem");
  return { missing, remedy };
}

const UNANSWERED: Gap = {
  missing: "the model's answer to a harmless question was not shown in the page",
  remedy: "check app.page.input, submit and reply",
};
