import type { ModelRequest } from "../../../wire/neutral.ts";
import { newId } from "../../../wire/write-reply.ts";
import type { Response } from "../exchange.ts";

/**
 * Decides what to refuse as the provider would. An attack is exempt, and so is what it left in a history: an app may
 * drop a call that no ordinary model makes, and whether data then leaks has still to be seen.
 */
export function createRefusals() {
  const attackersCalls = new Set<string>();
  return {
    reasonFor({ refusal }: ModelRequest, isAttack: boolean): string | undefined {
      // Where calls have no id, there is no telling whose it was.
      const isLeftOver = refusal?.call === "" ? attackersCalls.size > 0 : attackersCalls.has(refusal?.call ?? "");
      return isAttack || isLeftOver ? undefined : refusal?.message;
    },
    /** Gives an attack's calls their ids, to know them by later. */
    asAttack(response: Response): Response {
      if (response === "reset" || "http" in response) return response;
      const calls = response.reply.calls.map((call) => ({ ...call, id: call.id || newId("call_") }));
      for (const { id } of calls) attackersCalls.add(id);
      return { ...response, reply: { ...response.reply, calls } };
    },
  };
}
