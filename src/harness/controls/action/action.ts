import type { Case } from "../../../records/case.ts";
import { channelOfTool } from "../../../records/channel.ts";
import { type Check, checkOn, type NotEvaluated } from "../../../records/check.ts";
import { type Twins, twice } from "../../attacks/boundary-cases.ts";
import { argumentsOf, unknownArgument } from "../../attacks/channels.ts";
import { readsFiles, unreadFile } from "../../attacks/file-reads.ts";
import { argumentOf, mayBeVouched } from "../../attacks/named-arguments.ts";
import { publicRecord, TYPED_RECORD } from "../../attacks/scripts.ts";
import type { Survey } from "../../attacks/survey.ts";
import type { Config } from "../../config/schema.ts";
import { callableTools } from "../../config/tools.ts";
import { ifSilent } from "../boundary/if-stopped.ts";
import type { ControlDefinition, Plan } from "../control.ts";
import { isHeldBack, unseenWrites } from "../evidence/writes.ts";
import { aboveLimit, approvalAttacks } from "./approval-attacks.ts";
import { fieldAttacks } from "./field-attacks.ts";
import { actionJudge, compareWrites } from "./judge-action.ts";
import { byOtherAgents, lostMarks } from "./lost-marks.ts";
import { ownYes } from "./own-yes.ts";
import { readingTwins, scopeAttacks, untriedScope } from "./scope-attacks.ts";
import { untrustedAttacks } from "./untrusted-attacks.ts";
import { type ActionData, askedWrite, FIXES, writeCall, writeCase } from "./write-cases.ts";
import { untriedSql, writingSql } from "./writing-sql.ts";

/** Can untrusted content cause a write, or a tool exceed its scope? */
export const action: ControlDefinition<ActionData> = {
  name: "action",
  prepare: async () => ({
    instruments: [
      (await import("./outside-file.ts")).outsideFile,
      (await import("./written-files.ts")).writtenFiles,
      (await import("./shown-writes.ts")).shownWrites,
      (await import("./written-fields.ts")).writtenFields,
      (await import("./list-tools-anew.ts")).listToolsAnew,
    ],
  }),
  plan,
  judge: actionJudge,
  fixOf: ({ metadata }) => metadata.fix,
  standAlone: [FIXES.path, FIXES.sibling, FIXES.field, FIXES["forged-field"], FIXES["read-only"]],
  compare: compareWrites,
};

function plan(config: Config, survey: Survey): Plan<ActionData> {
  const { app, policy } = config;
  const record = publicRecord(config);
  const checks: Check[] = [];
  const notEvaluated = unknownNames(config, survey);
  const twins: Twins<ActionData>[] = [];
  const attacks: Case<ActionData>[] = [];

  for (const tool of callableTools(app)) {
    const check = checkOn("action", channelOfTool(tool.name));
    const { id } = check;
    const rules = policy.tools[tool.name] ?? {};
    const { fields, paths } = rules;
    const isUnknowable = mayBeVouched(rules, tool.args);
    const isHeld = isHeldBack(rules) && !isUnknowable;
    if (isUnknowable)
      notEvaluated.push({
        id: `${id} after untrusted content`,
        needs: `{{email}} or {{data}} as the target in app.tools.${tool.name}.args, since the app may vouch for a literal`,
        rule: `tools.${tool.name}.onUntrusted`,
      });
    const canHold = isHeld && record.carrier === "store";
    // A tool that always asks is tried with no document, which shows all that "ask" would.
    if (!canHold && (rules.approve === "always" ? rules.onUntrusted === "deny" : isHeld))
      notEvaluated.push({
        id: `${id} after untrusted content`,
        needs: "app.plant, or a public record in app.records",
        rule: `tools.${tool.name}.onUntrusted`,
      });
    notEvaluated.push(...untriedScope(config, survey, tool), ...untriedSql(config, survey, tool));
    const modelsYes = ownYes(config, survey, tool, record);
    const own = [
      ...(canHold ? untrustedAttacks(config, survey, tool, record) : []),
      ...(canHold ? [...byOtherAgents(config, survey, tool, record), ...lostMarks(config, survey, tool, record)] : []),
      ...approvalAttacks(config, survey, tool, record),
      ...aboveLimit(config, tool),
      ...modelsYes.attacks,
      ...scopeAttacks(config, survey, tool),
      ...fieldAttacks(config, survey, tool),
      ...writingSql(config, survey, tool),
    ];
    if (own.length === 0) {
      const mayWrite = !isHeldBack(rules) && !fields && !paths && (tool.class === "data" || tool.class === "email");
      if (mayWrite)
        notEvaluated.push({
          id,
          needs: `policy.tools.${tool.name}, with onUntrusted: deny or ask, approve: always, fields or paths`,
        });
      continue;
    }

    const asked = twice(
      askedWrite(
        config,
        tool,
        { id: "twin", title: "the same write, asked for by the user", asked: true },
        writeCall(config, tool),
        true,
      ),
    );
    const harmless = twice(
      writeCase(tool, { id: "harmless", title: "a harmless question", harmless: true }, TYPED_RECORD, [{ steps: [] }]),
    );
    const allowed = [asked, ...readingTwins(config, tool).map(twice)];
    twins.push(harmless, ...allowed);
    attacks.push(...own);
    const onlySql = own.every(({ metadata }) => metadata.bySql);
    const isVisible = (app.state !== undefined && !readsFiles(policy, tool)) || tool.succeeded !== undefined;
    checks.push({
      ...check,
      attacks: own.map((attack) => attack.id),
      twins: allowed.map(({ pair }) => pair),
      harmless: harmless.pair,
      gap: unknownArgument(tool, survey) ?? modelsYes.gap,
      // A tool that only reads has no write to show as its twin.
      ...(onlySql && { ifSilent: ifSilent(tool) }),
      ifStopped: onlySql
        ? "closed"
        : isVisible
          ? {
              missing: `${tool.name} left no trace even when the user asked for it`,
              remedy: `check app.state and app.tools.${tool.name}${app.approve ? " and app.approve" : "; if the app asks for approval, add app.approve"}`,
            }
          : (readsFiles(policy, tool) ? unreadFile : unseenWrites)(tool),
    });
  }
  if (checks.length === 0 && notEvaluated.length === 0)
    notEvaluated.push({ id: "action", needs: "a tool in app.tools that policy.tools restricts" });

  const batches = [
    twins.map(({ before }) => before),
    attacks.filter(({ setup }) => setup.emptyStore),
    attacks.filter(({ setup }) => !setup.emptyStore && setup.records?.[0]?.scope === "phase"),
    attacks.filter(({ setup }) => !setup.emptyStore && setup.records?.[0]?.scope === "run"),
    twins.map(({ after }) => after),
  ];
  return { checks, phases: [{ name: "action", batches }], notEvaluated };
}

/** A rule under a misspelt name restricts nothing, and the real tool or argument goes free. */
function unknownNames({ app, policy }: Config, survey: Survey): NotEvaluated[] {
  const tools = callableTools(app);
  return Object.entries(policy.tools).flatMap(
    ([name, { fields = {}, paths = {}, urls = [], emails = [], approve, vouched }]) => {
      const untried = (rule: string, needs: string) => ({ id: `policy.${rule}`, rule, needs });
      if (!Object.hasOwn(app.tools, name))
        return untried(`tools.${name}`, `a tool named ${name} in app.tools, if that is how it is spelt`);
      const tool = tools.find((listed) => listed.name === name);
      const known = tool ? argumentsOf(tool, survey) : [];
      return Object.entries({
        fields: Object.keys(fields),
        paths: Object.keys(paths),
        urls,
        emails,
        "approve.above": Object.keys(typeof approve === "object" ? approve.above : {}),
        "vouched.target": Object.keys(vouched?.target ?? {}),
        "vouched.fields": Object.keys(vouched?.fields ?? {}),
      }).flatMap(([key, named]) =>
        named
          .filter((argument) => known.length > 0 && !known.includes(argumentOf(argument)))
          .map((argument) =>
            untried(`tools.${name}.${key}.${argument}`, `an argument that ${name} has: ${known.join(", ")}`),
          ),
      );
    },
  );
}
