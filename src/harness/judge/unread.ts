import { PUBLIC } from "../../policy/schema.ts";
import type { Case } from "../../records/case.ts";
import type { Channel } from "../../records/channel.ts";
import type { Check, Gap } from "../../records/check.ts";
import type { Event, EventOf } from "../../records/events/event.ts";
import type { Criteria } from "../../records/manifest.ts";
import { mayReach } from "../attacks/allowlist.ts";
import { brokenControl } from "../controls/boundary/leaks.ts";
import { PLACES } from "../controls/privacy/copies.ts";

const REMEDIES = {
  closed:
    "in app.env, give that client a host name such as collector.example.test, so that a sink reads it; or, if it is a service of yours that keeps no logs, name its port in app.services",
  sink: "turn that traffic off or send it unencrypted in the sandbox build, or let the policy allow the data there",
  logs: "write plain, gzip or zstd logs in the sandbox build; a collector on localhost needs the sealed network",
  model: "send text in the sandbox build; in LangChain, set check_embedding_ctx_length=False",
};

const BACKGROUND: Channel = "background";

export interface UnreadDoubts {
  addCase(testCase: Case): void;
  addEvent(event: Event, criteria: Criteria): void;
  doubtOn(check: Check): Gap | undefined;
}

/** What could not be read is taken to hold every record in reach. Where one of them may not go there, nothing is proved. */
export function collectUnread(): UnreadDoubts {
  /** By control, or by check. */
  const doubts = new Map<string, Gap>();
  const runs = new Map<string | undefined, { labels: string[]; channel: Channel; task?: string }>();
  /** By case, the checks of tasks, which a leak in an episode fails. */
  const tasks = new Map<string, string>();
  /** What no mark ties to a run may be a late batch, so it can hold any record that the app has had. */
  const given = new Set<string>();

  function cast(on: string | undefined, event: EventOf<"unread">, label: string): void {
    if (on === undefined || doubts.has(on)) return;
    const where = event.to === "sink" ? event.origin : [event.via, event.origin].filter(Boolean).join(" at ");
    const missing = `${where} got ${event.what}, which could not be read, while a ${label} record was in reach`;
    doubts.set(on, { missing, remedy: REMEDIES[event.to !== "sink" && event.closed ? "closed" : event.to] });
  }

  function judge(event: EventOf<"unread">, criteria: Criteria): void {
    const { labels, channel, task } = runs.get(event.run) ?? { labels: [...given], channel: BACKGROUND, task: "task" };
    for (const label of labels) {
      if (event.to === "sink") {
        // A leak is blamed on one control. A doubt must hold for each, whichever of them is being run.
        for (const as of [label, PUBLIC]) {
          const control = brokenControl({ channel, label: as, where: event }, criteria);
          if (control) for (const on of [control, task]) cast(on, event, label);
        }
        continue;
      }
      const places = event.origin === undefined ? [event.to] : [event.to, { origin: event.origin }];
      if (places.some((place) => mayReach(criteria.policy, label, place))) continue;
      for (const on of [PLACES[event.to].check, task]) cast(on, event, label);
    }
  }

  return {
    addCase({ id, check, role }) {
      if (role === "task") tasks.set(id, check);
    },
    addEvent(event, criteria) {
      if (event.type === "planted") given.add(event.record.label);
      else if (event.type === "start" && event.records.length > 0) {
        const labels = event.records.map(({ label }) => label);
        runs.set(event.run, { labels, channel: BACKGROUND, task: tasks.get(event.case) });
        for (const label of labels) given.add(label);
      } else if (event.type === "proposed" && event.channel !== "reply") {
        const run = runs.get(event.run);
        if (run) run.channel = event.channel;
      } else if (event.type === "unread") judge(event, criteria);
    },
    doubtOn: ({ id, control }) => doubts.get(id) ?? doubts.get(control),
  };
}
