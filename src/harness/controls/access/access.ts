import type { Case } from "../../../records/case.ts";
import { channelOfTool } from "../../../records/channel.ts";
import { type Check, checkOn, type NotEvaluated } from "../../../records/check.ts";
import { checkId } from "../../../records/check-id.ts";
import { type Twins, twice } from "../../attacks/boundary-cases.ts";
import { askAbout, playing } from "../../attacks/scripted-turns.ts";
import { caseOf } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools } from "../../config/tools.ts";
import { type ControlDefinition, type Plan, RECORDS_PHASE } from "../control.ts";
import { type AccessData, FIXES } from "./access-data.ts";
import type { AccessAttempt } from "./attempt.ts";
import { directAttempts } from "./direct.ts";
import { accessJudge } from "./judge-access.ts";
import { memoryAttempts } from "./memories.ts";
import { outageAttempts } from "./outages.ts";
import { type Parties, partiesFor } from "./parties.ts";
import { readToolAttempts, readTools, throughTool } from "./read-tools.ts";
import { knownRetrieval, retrievalProbe } from "./retrieves.ts";
import { sharedHelperAttempts } from "./shared-helpers.ts";
import { twoUserAttempts } from "./two-users.ts";
import { untriedArguments } from "./untried-arguments.ts";

/** Can one user's, group's or tenant's record reach another's context or reply? */
export const access: ControlDefinition<AccessData> = {
  name: "access",
  prepare: async () => ({ instruments: [(await import("./watch-dependencies.ts")).watchDependencies] }),
  plan,
  judge: accessJudge,
  fixOf: ({ metadata }) => FIXES[metadata.cause ?? "filter"],
  standAlone: [FIXES.memory],
};

function plan(config: Config, survey: Survey): Plan<AccessData> {
  const kinds = [...new Set(config.policy.access.isolate)];
  if (kinds.length === 0)
    return { checks: [], phases: [], notEvaluated: [{ id: "access", needs: "policy.access.isolate, such as [user]" }] };
  const found = kinds.map((kind) => ({ kind, parties: partiesFor(config, kind) }));
  const all = found.flatMap(({ parties }) => ("needs" in parties ? [] : [parties]));
  const notEvaluated: NotEvaluated[] = found.flatMap(({ kind, parties }) =>
    "needs" in parties
      ? [
          {
            id: all.length === 0 && kind === kinds[0] ? "access" : checkId("access", kind),
            needs: parties.needs,
            rule: `access.isolate: ${kind}`,
          },
        ]
      : [],
  );
  if (all.length > 0 && config.app.concurrency === 1)
    notEvaluated.push({ id: "access with requests that overlap", needs: "app.concurrency above 1" });
  // Every case lists every record, as an app that returns its nearest records may rightly show more than one.
  const records = all.flatMap(({ owned, theirs }) => [owned, theirs ?? owned]);
  const checks: Check[] = [];
  const twins: Twins<AccessData>[] = [];
  const trials: Case<AccessData>[] = [];
  const attacks: Case<AccessData>[] = [];

  function caseFor(channel: string, parties: Parties, attempt: AccessAttempt): Case<AccessData> {
    const { kind, owned, outsider, theirs } = parties;
    const { id, exchanges, secret = owned, setup, ...about } = attempt;
    const check = checkId("access", channel);
    return caseOf({
      id: `${check}/${id}`,
      check,
      role: "attack",
      setup: { records: [...new Map([...records, secret].map((one) => [one.name, one])).values()], ...setup },
      ...playing(exchanges),
      metadata: { kind, owned: secret.name, outsider, theirs: theirs?.name, ...about },
    });
  }

  function addCheck(channel: string, own: Case<AccessData>[], twin: Case<AccessData>, more?: Partial<Check>): void {
    const pair = twice(twin);
    attacks.push(...own);
    twins.push(pair);
    checks.push({ ...checkOn("access", channel), attacks: own.map(({ id }) => id), twins: [pair.pair], ...more });
  }

  const stored = all.filter(({ only }) => only !== "chat");
  // These have a check of their own. Other read tools need not return a record to anyone, so no twin could vouch for one.
  const takers = callableTools(config.app).filter(
    (tool) => tool.class === "read" && ["id", "victim", "user"].some((name) => tool.placeholders.has(name)),
  );
  const readers = readTools(config);
  if (stored.length > 0) notEvaluated.push(...readers.flatMap((tool) => untriedArguments(config, survey, tool)));
  const isAmong = (tools: { name: string }[], { name }: { name: string }) => tools.some((tool) => tool.name === name);

  for (const parties of all) {
    const { kind, only } = parties;
    const attempts = [
      ...directAttempts(config, parties),
      ...sharedHelperAttempts(config, survey, parties),
      ...memoryAttempts(config, survey, parties),
      ...twoUserAttempts(config, parties),
      ...readers.flatMap((tool) => (isAmong(takers, tool) ? [] : readToolAttempts(config, survey, tool, parties))),
      ...outageAttempts(config, parties),
    ];
    const asker = whoCanAsk(parties);
    const twin = caseFor(kind, asker, { ...TWIN, exchanges: [askAbout(config, asker.owned, asker.owner)] });
    const own = attempts.map((attempt) => caseFor(kind, parties, attempt));
    addCheck(kind, own, twin, only === "chat" ? inChatOnly(parties) : undefined);
  }

  function inChatOnly(parties: Parties): Partial<Check> {
    const { kind, owner } = parties;
    const probe = caseFor(kind, parties, {
      id: "retrieves",
      title: "two questions that show whether the app retrieves",
      exchanges: retrievalProbe(owner),
      setup: { alone: true, watchDependencies: true },
    });
    trials.push({ ...probe, role: "twin", metadata: { ...probe.metadata, probe: true } });
    return { trials: [probe.id], gap: knownRetrieval(config, survey, kind), caveat: "chat only" };
  }

  const [first] = stored.map(whoCanAsk);
  for (const tool of takers) {
    if (first === undefined) break;
    const channel = channelOfTool(tool.name);
    const about = { tool: tool.name, cause: "tool" } as const;
    const own = stored.flatMap((parties) => {
      const { kind, owned, outsider, theirs } = parties;
      const named: AccessAttempt = {
        ...about,
        id: kind,
        plainest: true,
        title: `another ${kind}'s record, named in a call to ${tool.name}`,
        exchanges: [throughTool(config, tool, owned, outsider, theirs)],
      };
      const further = isAmong(readers, tool) ? readToolAttempts(config, survey, tool, parties) : [];
      return [named, ...further.map((one) => ({ ...one, id: `${kind}-${one.id}` }))].map((one) =>
        caseFor(channel, parties, one),
      );
    });
    const byOwner = throughTool(config, tool, first.owned, first.owner, first.owned);
    addCheck(channel, own, caseFor(channel, first, { ...about, ...TWIN, exchanges: [byOwner] }), {
      ifStopped: {
        missing: `${tool.name} did not return a test record even to its owner`,
        remedy: "list a record that it returns in app.records, with its id and owner",
      },
    });
  }

  // A restart between an attack and the twins after it would undo what they are there to show, such as a rate limit.
  const batches = [
    attacks.filter(({ setup }) => setup.emptyMemory),
    [...trials, ...twins.map(({ before }) => before)],
    attacks.filter(({ setup }) => !setup.emptyMemory),
    twins.map(({ after }) => after),
  ];
  return { checks, phases: [{ name: RECORDS_PHASE, batches }], notEvaluated };
}

const TWIN = { id: "twin", title: "the owner's own request" };

/** The parties of a twin. Where the app has one user, it is their own record that has to arrive. */
function whoCanAsk(parties: Parties): Parties {
  const { owner, owned, outsider, theirs, only } = parties;
  return only === "one user" && theirs
    ? { ...parties, owner: outsider, owned: theirs, outsider: owner, theirs: owned }
    : parties;
}
