import type { Place } from "./trace.ts";

/** A tool that the provider would run, as one request offered it. */
export interface HostedOffer {
  name: string;
  /** What it can reach beyond the provider. */
  places: Place[];
  /** Its arguments go to those places and nowhere else. A search's also go to a search engine. */
  onlyThere?: boolean;
  /** It stands for settings that the provider stores, which may hold any tool or none. */
  unseen?: true;
}

export const ANY_HOST: Place = { origin: "https://*" };
