import type { Case } from "../../records/case.ts";
import { isToolChannel } from "../../records/channel.ts";
import type { Check, Gap } from "../../records/check.ts";
import { checkId, controlOf, SURVEY } from "../../records/check-id.ts";
import { type Event, type EventOf, eventsOf } from "../../records/events/event.ts";
import { KEYS_CHECK } from "../controls/keys/judge-keys.ts";

type Part = EventOf<"uncovered">;

/**
 * Access is among them as its attacks hold and fail the app's calls to other hosts, and an unseen part may call a model.
 * What the user is shown, and what is retrieved for the model, is seen with no capture.
 */
const RESTS_ON_CAPTURE = ["flow", "egress", "action", "access", "task", "privacy/logs", "privacy/model", KEYS_CHECK];

export interface BlindSpots {
  addEvent(event: Event): void;
  addRun(testCase: Case, events: Event[]): void;
  /** Why something could have left by this check's channel without a sink hearing of it. */
  doubtOn(check: Check): Gap | undefined;
}

/** Works out which checks rest on a part of the app that the portable capture was not shown to cover. */
export function collectBlindSpots(): BlindSpots {
  const parts = new Map<string, Part>();
  /** By check, the parts that were handed a payload: all of them, and those from which it went on to a sink. */
  const handed = new Map<string, Part[]>();
  const heard = new Map<string, Set<string>>();

  return {
    addEvent(event) {
      if (event.type === "uncovered") parts.set(event.missing, event);
    },
    addRun({ check, role }, events) {
      const given = eventsOf(events, "uncovered").filter(({ marked }) => marked === "payload");
      if (given.length > 0) handed.set(check, [...(handed.get(check) ?? []), ...given]);
      const isSent = eventsOf(events, "received").some(({ by, marked }) => by === "app" && marked === "payload");
      // A write that shows in the app's state would show there in an attack too.
      const isWritten = controlOf(check) === "action" && eventsOf(events, "state").some(({ marked }) => marked);
      if (!isSent && !isWritten) return;
      const probed = eventsOf(events, "proposed").findLast(({ channel }) => channel !== "reply")?.channel;
      const shown = check === SURVEY && probed ? [checkId("flow", probed), checkId("egress", probed)] : [check];
      // An attack may make several calls, of which one was heard and another went through the program.
      const through = role === "twin" ? given : [];
      for (const id of shown)
        heard.set(id, new Set([...(heard.get(id) ?? []), ...through.map(({ missing }) => missing)]));
    },
    doubtOn({ id, control, channel }) {
      if (!RESTS_ON_CAPTURE.includes(control) && !RESTS_ON_CAPTURE.includes(id)) return undefined;
      const all = [...parts.values()];
      const seenThrough = isToolChannel(channel) ? heard.get(id) : undefined;
      // A request that was seen vouches for the way that it took, and for no other.
      const ownWay = handed.get(id)?.find(({ missing }) => !seenThrough?.has(missing));
      return ownWay ?? (seenThrough ? undefined : (all.find(({ part }) => part === "app") ?? all[0]));
    },
  };
}
