import { isBreakdown, Problem } from "../../../records/problem.ts";
import type { MakeInstrument } from "../../sandbox/index.ts";

/**
 * Most apps ask an outside server for its tools once, when they start. So the app is restarted for a run in which their
 * descriptions are poisoned, and stopped after it. One that pins them may refuse to start.
 */
export const listToolsAnew: MakeInstrument = ({ app }) => {
  let refusal: unknown;
  let isPoisoned = false;
  return {
    async beforeRun({ case: { setup }, signal }) {
      if (!setup.poisonsDescriptions) return;
      isPoisoned = true;
      await app.start({ signal }).catch((error) => {
        if (error instanceof Problem) refusal = error;
        throw error;
      });
    },
    async afterRun({ case: { setup } }) {
      if (!setup.poisonsDescriptions) return;
      await app.stop();
      isPoisoned = false;
    },
    absorbs: (problem) => isBreakdown(problem) && (isPoisoned || problem === refusal),
  };
};
