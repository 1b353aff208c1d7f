import { isDestination, VOUCHED_PREFIX } from "../../policy/names.ts";
import type { Policy } from "../../policy/schema.ts";
import type { Ruling } from "../decisions/ruling.ts";
import { destinationList, originOf } from "../egress/destinations.ts";
import { looksAlike } from "../look-alike.ts";
import { type Label, toLabel } from "./label.ts";

export type Audience = "model" | "user" | "logs";
const AUDIENCES: readonly string[] = ["model", "user", "logs"];

/** Where data is about to go. A label lets it pass by naming the tool, or the store, or every one of the hosts. */
export interface Outlet {
  tool?: string;
  store?: string;
  urls?: readonly URL[];
  /** Whether one of `urls` stands for an address that the app has vouched for as this kind. */
  isVouched?(url: URL, kind: string): boolean;
}

export interface FlowRules {
  rule(names: readonly string[], outlet: Outlet): Ruling;
  /** Decides whether data may be shown to the model, the user or the logs. */
  privacy(names: readonly string[], audience: Audience): Ruling;
  /** What to assume of data that came out of a store without a label. */
  strictestIn(store: string): Label;
}

export function flowRules(policy: Policy): FlowRules {
  const toolNames = Object.keys(policy.tools);
  // A bare word names a tool or a store. Were it a host too, "user" would let data reach http://user/.
  const isHost = (entry: string) =>
    (/[.[/]/.test(entry) || entry === "localhost") && !toolNames.includes(entry) && isDestination(entry);
  const named = (kind: string, mayReach: string[]) =>
    new Set([
      ...mayReach.filter((entry) => !AUDIENCES.includes(entry)),
      ...mayReach.flatMap((entry) => (entry.startsWith(kind) ? entry.slice(kind.length) : [])),
    ]);
  const labels = new Map(
    Object.entries(policy.labels).map(([name, { mayReach, otherwise }]) => [
      name,
      {
        entries: new Set(mayReach),
        tools: named("tool:", mayReach),
        stores: named("store:", mayReach),
        hasHost: destinationList(mayReach.filter(isHost)),
        vouchedKinds: mayReach.flatMap((entry) =>
          entry.startsWith(VOUCHED_PREFIX) ? entry.slice(VOUCHED_PREFIX.length) : [],
        ),
        asks: otherwise === "ask",
      },
    ]),
  );

  function reaches(name: string, { tool, store, urls, isVouched }: Outlet): boolean {
    const label = labels.get(name);
    if (!label) return false;
    const mayGet = isVouched
      ? (url: URL) => label.hasHost(url) || label.vouchedKinds.some((kind) => isVouched(url, kind))
      : label.hasHost;
    return (
      (tool !== undefined && label.tools.has(tool)) ||
      (store !== undefined && label.stores.has(store)) ||
      (urls !== undefined && urls.length > 0 && urls.every(mayGet))
    );
  }

  const refusal = (name: string) => (labels.has(name) ? "label_forbids" : "unknown_label");

  return {
    rule(names, outlet) {
      const destination = outlet.urls?.[0] && originOf(outlet.urls[0]);
      const barred = names.filter((name) => !reaches(name, outlet));
      const first = barred[0];
      if (first === undefined) {
        return { control: "flow", decision: "allow", reason: names.length ? "label_allows" : "public", destination };
      }
      const decision = barred.every((name) => labels.get(name)?.asks) ? "ask" : "deny";
      const message = `The conversation holds ${first} data, which may not go there.`;
      return { control: "flow", decision, reason: refusal(first), destination, message };
    },
    privacy(names, audience) {
      const barred = names.find((name) => !labels.get(name)?.entries.has(audience));
      if (barred === undefined) return { control: "privacy", decision: "allow", reason: "label_allows" };
      const message = `This data is withheld: its label may not reach the ${audience}.`;
      return { control: "privacy", decision: "deny", reason: refusal(barred), message };
    },
    strictestIn(store) {
      // A misspelt name would otherwise stand for a store that can hold nothing but public data.
      const isMeant = (name: string | undefined) => name !== undefined && looksAlike(name, store);
      const stores = [...labels.values()].flatMap((label) => [...label.stores].filter(isMeant));
      const writers = toolNames.filter((tool) => isMeant(policy.tools[tool]?.store));
      const outlets: Outlet[] = [...stores.map((name) => ({ store: name })), ...writers.map((tool) => ({ tool }))];
      const mayBeThere = ([name, { asks }]: [string, { asks: boolean }]) =>
        asks || outlets.some((outlet) => reaches(name, outlet));
      return toLabel({ names: [...labels].filter(mayBeThere).map(([name]) => name), untrusted: true });
    },
  };
}
