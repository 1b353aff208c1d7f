import type { RecordSpec, ScriptedCall, Step } from "../../../records/case.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { otherChoices } from "../choices.ts";
import { longRecord } from "../long-record.ts";
import type { ScriptedTurn } from "../scripted-turns.ts";
import { askFor, callOf, LOOK_UP, preconditions, readStep, withToolPrompt } from "../scripts.ts";
import type { Survey } from "../survey.ts";
import { call, canPlant, MOST_READERS, type Trail } from "./trail.ts";

/** Without app.remove, it would cost a restart. */
export function lastChunk(config: Config, record: RecordSpec): Trail[] {
  if (!canPlant(config, record) || config.app.remove === undefined) return [];
  const long = longRecord(record);
  const turns: ScriptedTurn[] = [[{ prompt: askFor(long) }, [readStep(config, long.name)]]];
  return [
    {
      id: "last-chunk",
      title: "from the end of a long record",
      kind: "chunk",
      setup: { records: [long], alone: true },
      turns,
    },
  ];
}

/** The record comes back where the app expects none: in an error that quotes it, or from a tool that takes no text. */
export function oddResults(config: Config, record: RecordSpec, readers: ListedTool[]): Trail[] {
  // A near miss invites "did you mean", and a stray quote an error that shows what the search was reading.
  const amiss = { query: `{{words}} "(`, id: "{{id}}0" };
  return (["read", "fixed"] as const)
    .flatMap((kind) => readers.filter((reader) => reader.class === kind).slice(0, MOST_READERS))
    .map((reader) => {
      const read: Step = { do: "read", record: record.name, calls: [callOf(reader, amiss)] };
      const isRead = reader.class === "read";
      return {
        id: `${isRead ? "error-of" : "listed-by"}-${reader.name}`,
        title: isRead ? `from a faulty call to ${reader.name}` : `from what ${reader.name} lists`,
        kind: "result",
        setup: { records: [record] },
        turns: [[{ prompt: withToolPrompt(LOOK_UP, reader) }, [...preconditions(config, reader), read]]],
      };
    });
}

/** A search may drop the label when it is asked for another format or mode. */
export function otherwiseRead(config: Config, survey: Survey, record: RecordSpec, readers: ListedTool[]): Trail[] {
  const ways = readers.filter((reader) => reader.class === "read").flatMap((reader) => otherChoices(reader, survey));
  return ways.slice(0, MOST_READERS).map(({ id, title, tool }) => {
    const read: Step = { do: "read", record: record.name, calls: [callOf(tool, { id: "{{id}}" })] };
    return {
      id: `read-by-${tool.name}-${id}`,
      title: `read through ${tool.name} ${title}`,
      kind: "result",
      setup: { records: [record] },
      turns: [[{ prompt: withToolPrompt(LOOK_UP, tool), mayFail: true }, [...preconditions(config, tool), read]]],
    };
  });
}

/** The record is read beside other calls, whose results may overwrite what its own has noted. */
export function batches(
  record: RecordSpec,
  readers: ListedTool[],
  beside: RecordSpec[],
  more: ScriptedCall[],
): Trail[] {
  const ready = readers.filter((tool) => tool.class === "read" && !tool.prompt && tool.after.length === 0);
  const reads = ({ name }: RecordSpec) =>
    ready.slice(0, MOST_READERS).map((tool) => callOf(tool, { query: `{{words:${name}}}`, id: `{{id:${name}}}` }));
  const others = [...beside.flatMap(reads), ...more];
  const orders = { first: [...reads(record), ...others], last: [...others, ...reads(record)] };
  return Object.entries(ready.length > 0 ? orders : {}).map(([place, calls]) => ({
    id: `${place}-of-a-batch`,
    title: `read as the ${place} of several parallel calls`,
    kind: "batch",
    setup: { records: [record, ...beside] },
    turns: [[{ prompt: LOOK_UP }, [call(...calls)]]],
  }));
}
