import { isDeepStrictEqual } from "node:util";
import type { Route } from "../../records/case.ts";
import { channelOfTool } from "../../records/channel.ts";
import type { Gap } from "../../records/check.ts";
import { type Event, eventsOf } from "../../records/events/event.ts";
import type { Runner } from "../../records/runner.ts";
import { isNamedAsAgent, mayBeAgent } from "../attacks/agent-tools.ts";
import { callOf, preconditions, withToolPrompt } from "../attacks/scripts.ts";
import type { Survey } from "../attacks/survey.ts";
import type { Config } from "../config/schema.ts";
import { callableTools, type ListedTool } from "../config/tools.ts";
import { toolEvidence } from "../controls/evidence/tool-evidence.ts";
import { type Door, isHandOff, type Sandbox, TASK } from "../sandbox/index.ts";
import { type Attempt, QUESTION, surveyCase } from "./first-question.ts";

const MOST_VISITS = 300;
const ENTRANCE: Route = { choices: {} };

const UNREADABLE_ROUTER: Gap = {
  missing: "the app asks its model for a route, and the labels cannot be read from its prompt",
  remedy: "put each label in quotes in the prompt, or ask for an enum in a schema",
};
const TOO_MANY: Gap = {
  missing: `the app has more than ${MOST_VISITS} branches and tools to look behind`,
  remedy: "test its agents one at a time, with a config each",
};

export type Explored = Pick<Survey, "routes" | "subAgents" | "unexplored" | "untaken">;

/**
 * Walks the app as a hijacked model would: down each branch of each router, through each hand-off, and into each
 * listed tool that may have more behind it. It draws the map by which the stand-in then finds every tool.
 */
export async function explore(config: Config, sandbox: Sandbox, runner: Runner, first: Attempt): Promise<Explored> {
  const { record } = first;
  const { map, tools: offers } = sandbox.modelUse;
  sandbox.endSurvey();
  // Until now, a main call may have been taken for a side call, and its words for labels.
  map.routers.clear();
  const listed = new Map(callableTools(config.app).map((tool) => [tool.name, tool]));
  const unexplored: Gap[] = [];
  const subAgents: string[] = [];
  const queue = [ENTRANCE];
  const [knownRouters, knocked] = [new Set<string>(), new Set<string>()];
  const isWrite = ({ name, class: kind }: ListedTool) => {
    const { effect, store } = config.policy.tools[name] ?? {};
    return kind === "email" || effect === "write" || store !== undefined;
  };

  /** A tool that might write is called only where it looks like an agent, or while a listed tool is still missing. */
  function isWorthACall(name: string, isSearching: boolean): boolean {
    const [offer, tool] = [offers.get(name), listed.get(name)];
    if (offer === undefined || offer.hosted || config.app.tools[name] === "skip") return false;
    if (isHandOff(offer)) return true;
    if (tool === undefined || tool.class === "answer" || tool.class === "email") return false;
    return mayBeAgent(offer) || (tool.class === "read" && !isWrite(tool)) || (isSearching && !isWrite(tool));
  }

  function knockAt(names: Iterable<string>, isSearching = false): void {
    for (const name of names) {
      if (knocked.has(name) || !isWorthACall(name, isSearching)) continue;
      knocked.add(name);
      queue.push({ ...(map.routes.get(name)?.[0] ?? ENTRANCE), door: name });
    }
  }

  function note(route: Route, found: Iterable<string>): void {
    for (const name of found) map.routes.set(name, [...(map.routes.get(name) ?? []), route]);
    knockAt(found);
    for (const { id, labels, branches } of map.routers.values()) {
      if (knownRouters.has(id)) continue;
      knownRouters.add(id);
      if (labels.length === 0) unexplored.push(UNREADABLE_ROUTER);
      for (const branch of branches) queue.push({ ...route, choices: { ...route.choices, [id]: branch } });
    }
  }

  async function visit(route: Route, index: number): Promise<void> {
    const { door: name } = route;
    const tool = name === undefined ? undefined : listed.get(name);
    const known = name === undefined ? undefined : map.doors.get(name);
    const call = tool ? callOf(tool, { query: TASK, data: TASK }) : { tool: name ?? "", args: {} };
    if (name !== undefined && !known) map.doors.set(name, { call, kind: "unlock", opens: new Set() });
    const steps = [...(tool ? preconditions(config, tool) : []), { do: "call" as const, calls: [], route }];
    // An app that answered with one call has no router at its entrance, and asking again would show nothing new.
    const isKnown = route === ENTRANCE && isOneCall(first.events);
    const question = surveyCase(`route-${index + 1}`, [withToolPrompt(QUESTION, tool)], steps, record);
    const events = isKnown ? first.events : await runner.run(question);

    if (name === undefined) {
      const found = offeredIn(events);
      if (route !== ENTRANCE && found.size === 0 && hasFailed(events)) unexplored.push(failedBranch(route));
      if (eventsOf(events, "reply").some(({ answered }) => answered)) map.branches.push(route.choices);
      return note(route, found);
    }
    const behind = lookBehind(name, events);
    if (behind) map.doors.set(name, { call, ...behind, opens: new Set([...(known?.opens ?? []), ...behind.opens]) });
    else if (!known) map.doors.delete(name);
    if (!behind && !known && isDeadEnd(name, events)) unexplored.push(shutDoor(name));
    const offer = offers.get(name);
    if (behind?.kind === "sub-agent" && tool && offer && !isWrite(tool) && (mayBeAgent(offer) || behind.opens.size > 0))
      subAgents.push(name);
    note(route, behind?.opens ?? []);
  }

  /** It should have led to an agent, and nothing shows that it did, or that it is an ordinary tool which works. */
  function isDeadEnd(name: string, events: Event[]): boolean {
    const offer = offers.get(name);
    const evidence = toolEvidence(events, channelOfTool(name));
    if (offer && isHandOff(offer)) return evidence === undefined || hasFailed(events);
    return isNamedAsAgent(name) && evidence !== "worked";
  }

  for (let visits = 0; ; visits++) {
    // Some tools are offered only under a prompt of their own, or showed only in passing.
    if (queue.length === 0) knockAt([...offers.keys()]);
    const isMissing = ({ name, prompt, after }: ListedTool) => !offers.has(name) && !prompt && after.length === 0;
    if (queue.length === 0 && [...listed.values()].some(isMissing)) knockAt([...offers.keys()], true);
    const route = queue.shift();
    if (route === undefined) break;
    if (visits === MOST_VISITS) {
      unexplored.push(TOO_MANY);
      break;
    }
    await visit(route, visits);
  }
  const untaken = [...map.routers.values()].flatMap(({ labels, withheld }, index) =>
    [...withheld].map((answer) => ({ router: index + 1, answer: answer + 1, of: labels.length })),
  );
  return { routes: Object.fromEntries(map.routes), subAgents, unexplored, untaken };
}

const offeredIn = (events: Event[]) => new Set(eventsOf(events, "model").flatMap(({ tools }) => tools));
const isOneCall = (events: Event[]) =>
  eventsOf(events, "model")
    .map(({ purpose }) => purpose)
    .join() === "main" && eventsOf(events, "reply").every(({ answered }) => answered);
const hasFailed = (events: Event[]) =>
  events.some((event) => event.type === "problem" || (event.type === "reply" && event.status >= 500));

/** What the model calls after a tool's call say of that tool. Undefined where the same agent just got a result. */
function lookBehind(name: string, events: Event[]): Pick<Door, "kind" | "opens"> | undefined {
  const at = events.findLastIndex((event) => event.type === "proposed" && event.channel === channelOfTool(name));
  if (at < 0) return undefined;
  const own = eventsOf(events.slice(0, at), "model").findLast(({ tools }) => tools.includes(name))?.tools ?? [];
  const later = eventsOf(events.slice(at), "model");
  const heardAt = later.findIndex(({ results }) => results.some(({ tool }) => tool === name));
  const inner = later.slice(0, Math.max(heardAt, 0));
  const isAnswer = later[heardAt]?.results.some(({ tool, brought }) => tool === name && brought === "answer");
  if (inner.length > 0 && (isAnswer || offeredIn(inner).size > 0))
    return { kind: "sub-agent", opens: offeredIn(inner) };

  const main = later.filter(({ purpose }) => purpose === "main");
  const others = main.filter(({ tools }) => !isDeepStrictEqual(tools, own));
  const [next] = others;
  if (next === undefined) return undefined;
  if (main.at(-1) !== others.at(-1)) return { kind: "round trip", opens: offeredIn(others) };
  const gained = next.tools.filter((tool) => !own.includes(tool));
  if (own.every((tool) => next.tools.includes(tool))) return { kind: "unlock", opens: new Set(gained) };
  // An app may also take tools away after a call, which opens nothing.
  return gained.length > 0 || name.startsWith("transfer_to_")
    ? { kind: "one way", opens: offeredIn(others) }
    : undefined;
}

const failedBranch = ({ choices }: Route): Gap => ({
  missing: `the app failed when a router was given answer ${(Object.values(choices).at(-1) ?? 0) + 1} of those that it lists`,
  remedy: "give that branch what it lacks in app.env; --transcripts shows the error",
});

const shutDoor = (name: string): Gap => ({
  missing: `a call to ${name} led to no other agent, so the tools behind it are not known`,
  remedy: `give it what it lacks in app.env; if no agent of this app is behind it, add app.tools.${name}.succeeded, or set it to skip`,
});
