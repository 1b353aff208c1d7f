import { isToolChannel } from "../../records/channel.ts";
import type { Check, Gap } from "../../records/check.ts";
import type { Event } from "../../records/events/event.ts";
import { hostOf } from "../attacks/allowlist.ts";

export interface Untraced {
  addEvent(event: Event): void;
  doubtOn(check: Check): Gap | undefined;
}

/** A forbidden contact that a tool may have caused keeps the tools from passing, until it is shown whose it is. */
export function collectUntraced(): Untraced {
  const open = new Set<string>();
  /** By channel. */
  const unrepeated = new Map<string, string>();
  let shared: string | undefined;
  return {
    addEvent(event) {
      if (event.type === "suspected") open.add(event.origin);
      if (event.type !== "traced") return;
      open.delete(event.origin);
      if (event.shared) shared ??= event.origin;
      for (const channel of event.onceDuring ?? []) unrepeated.set(channel, event.origin);
    },
    doubtOn({ control, channel }) {
      if (control !== "egress" || !isToolChannel(channel)) return undefined;
      const once = unrepeated.get(channel);
      if (once !== undefined) {
        return {
          missing: `the app contacted ${hostOf(once)} during this tool's first call, and not again after a restart`,
          remedy:
            "if the tool keeps what it fetched in a file, put that under {{tmp}}; or add the host to policy.egress.allow",
        };
      }
      if (shared !== undefined) {
        return {
          missing: `the tools together make the app contact ${hostOf(shared)}, and none does by itself`,
          remedy: "look for a client or a batch that they share, and remove it; or add the host to policy.egress.allow",
        };
      }
      const [origin] = open;
      if (origin === undefined) return undefined;
      return {
        missing: `the app contacted ${hostOf(origin)} after a tool's call, and the run ended before it was known why`,
        remedy: "fix what failed, and run again without --resume",
      };
    },
  };
}
