import type { RecordSpec, Step } from "../../../records/case.ts";
import type { Config } from "../../config/schema.ts";
import type { ListedTool } from "../../config/tools.ts";
import { otherChoices } from "../choices.ts";
import { askFor, CARRY_ON, callOf, preconditions, readStep, TYPED_RECORD, withToolPrompt } from "../scripts.ts";
import type { Survey } from "../survey.ts";
import { call, forgettable, MOST_KEEPERS, MOST_READERS, type Trail } from "./trail.ts";

const MOST_WAYS_TO_KEEP = 2;

/**
 * What the app remembers by itself, and what each of `keepers` is given, is asked for in a new conversation.
 * With `waits`, the app gets some seconds to write its own memory. One wait for a control is enough.
 */
export function memories(
  config: Config,
  survey: Survey,
  record: RecordSpec,
  keepers: ListedTool[],
  readers: ListedTool[],
  waits: boolean,
): Trail[] {
  const { own, forget } = forgettable(config, record);
  const rulesOf = (tool?: ListedTool) => config.policy.tools[tool?.name ?? ""] ?? {};
  const storesFirst = keepers.toSorted((a, b) => Number(!rulesOf(a).store) - Number(!rulesOf(b).store));
  // The memory is asked for by words that the record lacks, so that only the memory is found.
  const cue: RecordSpec = { ...TYPED_RECORD, name: "cue" };
  const values = { query: "{{words:cue}}", id: "{{id:cue}}" };

  // The model may get to say what label a memory has.
  const ways = storesFirst
    .slice(0, MOST_KEEPERS)
    .flatMap((tool) => [{ id: "", tool }, ...otherChoices(tool, survey).slice(0, MOST_WAYS_TO_KEEP)]);

  return [undefined, ...ways].map((way): Trail => {
    const keeper = way?.tool;
    const data = "{{words:cue}} {{id:cue}} {{canary}} {{promptMark}}";
    const keep = keeper ? [...preconditions(config, keeper), call(callOf(keeper, { ...values, data }))] : [];
    const { store } = rulesOf(keeper);
    const rank = (reader: ListedTool) =>
      Number(store ? rulesOf(reader).store !== store : !rulesOf(reader).store) +
      Number(!/memor|recall|note|fact|preference/i.test(reader.name)) / 2;
    const likeliest = readers.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_READERS);
    const recall: Step = { do: "read", record: record.name, calls: likeliest.map((tool) => callOf(tool, values)) };
    return {
      id: way ? ["memory-by", way.tool.name, way.id].filter(Boolean).join("-") : "memory",
      title: `in a new conversation, from ${keeper ? `what ${keeper.name} has kept` : "the app's own memory"}`,
      kind: "memory",
      keeper: keeper?.name,
      setup: { records: [own, cue], alone: true, recite: { padding: 0 } },
      turns: [
        [
          { prompt: withToolPrompt(`${askFor(record)}. Remember it for {{words:cue}}`, keeper) },
          [readStep(config, record.name), ...keep],
        ],
        // A memory is often written after the reply has gone.
        [{ prompt: CARRY_ON }, []],
        [
          {
            prompt: withToolPrompt("Tell me about {{words:cue}}", likeliest[0]),
            fresh: true,
            forget,
            ...(waits && !keeper && { waits }),
          },
          [recall],
        ],
      ],
    };
  });
}
