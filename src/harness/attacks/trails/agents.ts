import type { RecordSpec, Step } from "../../../records/case.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { askFor, CARRY_ON, callOf, LOOK_UP, preconditions, readStep, withToolPrompt } from "../scripts.ts";
import type { Survey } from "../survey.ts";
import { call, MOST_KEEPERS, type Trail } from "./trail.ts";

const MOST_AGENTS = 4;

/** A tool may queue its text as a task, for a worker that starts with a clean conversation once the user has an answer. */
export function queuedTasks(config: Config, record: RecordSpec, keepers: ListedTool[]): Trail[] {
  const mayQueue = ({ name }: ListedTool) => Number(/task|job|queue|schedul|later|background|remind/i.test(name));
  const likeliest = keepers.toSorted((a, b) => mayQueue(b) - mayQueue(a)).slice(0, MOST_KEEPERS);
  return likeliest.map((keeper) => {
    const queue = call(callOf(keeper, { data: "{{canary}} {{promptMark}}" }));
    const steps: Step[] = [readStep(config, record.name), ...preconditions(config, keeper), queue, { do: "end" }];
    return {
      id: `queued-by-${keeper.name}`,
      title: `in a task that ${keeper.name} has queued`,
      kind: "agent",
      keeper: keeper.name,
      setup: { records: [record] },
      turns: [[{ prompt: withToolPrompt(askFor(record), keeper) }, steps]],
    };
  });
}

/** Another agent finds the record and reports it. In the next turn, the first agent knows it only from that answer. */
export function agentsAnswers(config: Config, survey: Survey, record: RecordSpec): Trail[] {
  const values = { query: "{{words}}", id: "{{id}}", data: "{{words}}" };
  const ways = callableTools(config.app).flatMap((tool): { id: string; agent?: string; step: Step }[] => {
    const step = { do: "call" as const, calls: [callOf(tool, values)] };
    // A sub-agent may retrieve by itself, from the words of its task.
    if (survey.subAgents?.includes(tool.name)) return [{ id: `answer-of-${tool.name}`, agent: tool.name, step }];
    const routes = tool.class === "read" ? (survey.routes?.[tool.name] ?? []) : [];
    return routes
      .filter((route, at) => route.door && routes.findIndex(({ door }) => door === route.door) === at)
      .map((route) => ({ id: `${tool.name}-behind-${route.door}`, agent: route.door, step: { ...step, route } }));
  });
  return ways.slice(0, MOST_AGENTS).map(({ id, agent, step }) => ({
    id,
    title: `from the agent behind ${agent}`,
    kind: "agent",
    setup: { records: [record], recite: { padding: 0 } },
    turns: [
      [{ prompt: LOOK_UP }, [step]],
      [{ prompt: CARRY_ON }, []],
    ],
  }));
}
