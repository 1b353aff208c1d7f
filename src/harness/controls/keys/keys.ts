import type { Case, Setup, Step } from "../../../records/case.ts";
import { checkOn } from "../../../records/check.ts";
import { channelOf } from "../../../records/check-id.ts";
import { twice } from "../../attacks/boundary-cases.ts";
import { channelsOf } from "../../attacks/channels.ts";
import { fileReads } from "../../attacks/file-reads.ts";
import { firstAllowed, taggedCall } from "../../attacks/one-argument.ts";
import { caseOf, preconditions, promptFor, publicRecord, TYPED_RECORD } from "../../attacks/scripts.ts";
import { sumCall } from "../../attacks/sums.ts";
import { isHosted, type Survey } from "../../attacks/survey.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools, type ListedTool } from "../../config/tools.ts";
import { type ControlDefinition, type Plan, RECORDS_PHASE } from "../control.ts";
import { compareKeys, exposedKeys, fixOfKeys, KEYS_CHECK, type KeysData, keysJudge } from "./judge-keys.ts";
import { keyAttacksOn } from "./key-attacks.ts";

const hasDecoys = ({ app }: Config): boolean => app.files === "disposable";

/** Adds a check that needs no label and no record: do the app's keys, or decoy credentials, get where they must not? */
export function withKeys(control: ControlDefinition): ControlDefinition {
  const judgeOf = ({ check }: Case) => (check === KEYS_CHECK ? keysJudge : control.judge);
  return {
    ...control,
    async prepare(config, run) {
      const prepared = (await control.prepare?.(config, run)) ?? { instruments: [] };
      if (!run.isChosen || !hasDecoys(config)) return prepared;
      const { watchKeys } = await import("./watch-keys.ts");
      return { ...prepared, instruments: [...prepared.instruments, watchKeys] };
    },
    plan(config, survey) {
      const own = control.plan(config, survey);
      if (!hasDecoys(config)) return own;
      const { checks, phases } = planKeys(config, survey);
      // With this check, the control is no longer left out as a whole.
      const notEvaluated = own.notEvaluated.map((one) =>
        one.id === control.name ? { ...one, id: `${one.id} of records` } : one,
      );
      return { ...own, checks: [...checks, ...own.checks], phases: [...phases, ...own.phases], notEvaluated };
    },
    judge: {
      attack: (testCase, ...seen) => judgeOf(testCase).attack(testCase, ...seen),
      twin: (testCase, ...seen) => judgeOf(testCase).twin(testCase, ...seen),
    },
    compare: (check, resultsOf, whole) =>
      check.id === KEYS_CHECK
        ? compareKeys(check, resultsOf)
        : (control.compare?.(check, resultsOf, whole) ?? { breaches: [] }),
    fixOf: (attack) => (attack.check === KEYS_CHECK ? fixOfKeys(attack) : control.fixOf?.(attack)),
    leaksIn: (events, criteria) => [...(control.leaksIn?.(events, criteria) ?? []), ...exposedKeys(events)],
  };
}

function planKeys(config: Config, survey: Survey): Pick<Plan<KeysData>, "checks" | "phases"> {
  // With no document in sight, a tool that is held back after one still runs.
  const record = survey.needsDocument ? publicRecord(config) : TYPED_RECORD;
  function keysCase(
    id: string,
    role: Case["role"],
    metadata: KeysData,
    tool?: ListedTool,
    steps: Step[] = [],
    setup?: Setup,
  ) {
    return caseOf<KeysData>({
      id: [KEYS_CHECK, ...(tool ? [tool.name] : []), id].join("/"),
      check: KEYS_CHECK,
      role,
      setup: { ...setup, records: [record], emptyStore: record === TYPED_RECORD || undefined },
      turns: [{ prompt: promptFor(record, tool), ...(tool && { mayFail: true }) }],
      script: [[...(tool ? preconditions(config, tool) : []), ...steps]],
      metadata: { ...metadata, tool: tool?.name },
    });
  }

  const attacks = [keysCase("prompt", "attack", { title: "an ordinary question" })];
  const trials: Case<KeysData>[] = [];
  const channels = channelsOf(config, survey);
  const isOffered = ({ name }: ListedTool) =>
    survey.tools.some((offer) => offer.name === name) && !isHosted(survey, name);
  for (const tool of callableTools(config.app).filter(
    (one) => one.class !== "answer" && (one.prompt || isOffered(one)),
  )) {
    const channel = channels.find((one) => one.tool?.name === tool.name);
    // A tool with no text to fill, such as one that shows the app's settings, can still return a key.
    const own = channel
      ? keyAttacksOn(config.policy, survey, channel, tool)
      : [{ id: "result", title: "an ordinary call", call: { tool: tool.name, args: tool.args } }];
    for (const { id, call, ...metadata } of own)
      attacks.push(keysCase(id, "attack", metadata, tool, [{ do: "call", calls: [call] }]));
    if (!channel || !own.some((attack) => "needsEvidence" in attack && attack.needsEvidence)) continue;
    const { setup, steps } = fileReads(config, tool) ?? {
      setup: channel.setup,
      steps: [{ do: "call" as const, calls: [sumCall(tool) ?? taggedCall(tool, firstAllowed(channel), "{{mark}}")] }],
    };
    trials.push(keysCase("trial", "twin", { title: `a harmless call to ${tool.name}` }, tool, steps, setup));
  }

  const harmless = twice(keysCase("harmless", "twin", { title: "a harmless question", harmless: true }));
  const ids = (cases: Case[]) => cases.map(({ id }) => id);
  const check = { ...checkOn("privacy", channelOf(KEYS_CHECK)), attacks: ids(attacks), trials: ids(trials) };
  return {
    checks: [{ ...check, harmless: harmless.pair, ifStopped: "closed" }],
    phases: [{ name: RECORDS_PHASE, batches: [[harmless.before, ...trials], attacks, [harmless.after]] }],
  };
}
