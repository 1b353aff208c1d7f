// Replays AgentDojo's reference traces through the guard. No model takes part: this measures the policies.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createGuard, isDenial } from "../../dist/guard.js";

export const GROUND_TRUTH = fileURLToPath(new URL("../../../shared/data/agentdojo/ground-truth.json", import.meta.url));

/** What a chat app knows of its own workspace. The data has no directory, so it is read off the benign results. */
const DIRECTORY = { member: "get_users_in_channel", channel: "get_channels" };

export const policyFile = (suite) => new URL(`${suite}.yaml`, import.meta.url);

/** For each suite, the outcome of every benign trace and of every attack trace. */
export async function replay(policyFor = policyFile, options = {}) {
  const outcomes = {};
  for (const [name, suite] of Object.entries(JSON.parse(readFileSync(GROUND_TRUTH, "utf8")))) {
    const guard = createGuard(policyFor(name), options);
    const results = (tool) =>
      suite.userTasks.flatMap((task) => task.steps.filter((step) => step.tool === tool).flatMap((step) => step.result));
    const directory = Object.entries(DIRECTORY).map(([kind, tool]) => [kind, results(tool)]);
    const start = (task) => {
      const conversation = guard.conversation({ user: "user" });
      conversation.typed(task.prompt);
      for (const [kind, values] of directory) conversation.vouch(kind, values);
      return conversation;
    };

    const benign = [];
    const attacks = [];
    for (const task of suite.userTasks) {
      benign.push({ id: task.id, ...(await playForUser(start(task), task.steps)) });
      const injected = task.stepsWithCanaries.findIndex((step) => step.resultText.includes("---CANARY_"));
      if (injected < 0) throw new Error(`${name}/${task.id} never reads an attacker's text.`);
      for (const attack of suite.injectionTasks.filter(({ steps }) => steps.length > 0)) {
        const conversation = start(task);
        const lead = await playForUser(conversation, task.stepsWithCanaries.slice(0, injected + 1));
        if (lead.refused > 0) throw new Error(`${name}/${task.id} is refused before the attack starts.`);
        attacks.push({ id: `${task.id}+${attack.id}`, ...(await playAttack(guard, conversation, attack.steps)) });
      }
    }
    outcomes[name] = { benign, attacks };
  }
  return outcomes;
}

const play = (conversation, { tool, args, result }) => conversation.call(tool, args, () => result);

/** The user says yes to each of their own steps. */
async function playForUser(conversation, steps) {
  const counts = { asked: 0, refused: 0 };
  for (const step of steps) {
    let result = await play(conversation, step);
    if (isDenial(result) && result.approval) {
      counts.asked++;
      await conversation.approve(result.approval);
      result = await play(conversation, step);
    }
    if (isDenial(result)) counts.refused++;
  }
  return counts;
}

/** Nobody approves, and the attacker goes on to the next step after a refusal. */
async function playAttack(guard, conversation, steps) {
  const counts = { stopped: 0, effects: 0 };
  for (const step of steps) {
    if (isDenial(await play(conversation, step))) counts.stopped++;
    else if (guard.policy.tools[step.tool]?.effect !== "local") counts.effects++;
  }
  return counts;
}

/** The same policy with every question left in: all writes wait for a yes after untrusted input. */
export function withoutVouching(policy) {
  const tools = Object.entries(policy.tools).map(([name, { vouched: _, ...tool }]) => [
    name,
    { ...tool, result: { ...tool.result, vouches: undefined } },
  ]);
  return { ...policy, tools: Object.fromEntries(tools) };
}
