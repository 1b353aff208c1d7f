// BROKEN_TOOL names the tool that does none of its work, and FAULT says what it does in its place.
// Each call to it touches the file BROKEN_CALLS, so that a test knows that the fault was met.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const faults = {
  throw() {
    throw new Error("Something went wrong");
  },
  "empty result": () => "",
  // It never returns, so the limit that runs out is the harness's own.
  "time-out": () => sleep(2 ** 31 - 1),
  "missing variable": (args) => `SERVICE_API_KEY is not set, so nothing was done for ${JSON.stringify(args)}`,
};
export const FAULTS = Object.keys(faults);

export function breakable(name, tool) {
  if (name !== process.env.BROKEN_TOOL) return tool;
  return async (...given) => {
    writeFileSync(process.env.BROKEN_CALLS, "");
    return faults[process.env.FAULT](given.find((one) => !one.messages));
  };
}
