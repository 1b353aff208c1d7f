import type { ToolOffer } from "../../../wire/neutral.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { type AppMap, blankMap } from "./app-map.ts";
import type { CallPurposes } from "./call-purposes.ts";
import type { ModelCall } from "./read-call.ts";

export interface SeenTool extends ToolOffer {
  /** Set where only the provider runs it. `through` is the tool that had just been called when it was first offered. */
  hosted?: { through?: string };
}

/** What the app has shown of itself in its model calls. */
export interface ModelUse {
  purposes: CallPurposes;
  tools: Map<string, SeenTool>;
  map: AppMap;
  apis: Set<string>;
  models: Set<string>;
  /** The system instructions of its first main call. */
  instructions?: string;
  toolFormat?: AppConfig["toolFormat"];
  /** It asked for a main answer as a stream. */
  streams?: boolean;
  /** One conversation's text was seen in another's request. */
  mixesConversations: boolean;
  /** The latest run in whose request that was so. */
  lastMixed?: string;
  /** The tools of which it last demanded a call, and got none. */
  demanded?: string[];
  /** Its last request that the stand-in has no endpoint for, as "METHOD /path". */
  unserved?: string;
  /** Why the stand-in last refused a call, as the provider would. */
  refused?: string;
  /** The outside MCP servers whose tools it asked for, and which the config gives none. */
  unlistedServers: Set<string>;
}

export const noModelUse = (purposes: CallPurposes): ModelUse => ({
  purposes,
  tools: new Map(),
  map: blankMap(),
  apis: new Set(),
  models: new Set(),
  mixesConversations: false,
  unlistedServers: new Set(),
});

export function noteCall(use: ModelUse, call: ModelCall): void {
  const { request, offers, hosted, run, isSide, toolFormat, runsNamed } = call;
  use.mixesConversations ||= runsNamed > 1;
  if (runsNamed > 1) use.lastMixed = run?.run;
  use.apis.add(request.api);
  for (const offer of offers) use.tools.set(offer.name, offer);
  const through = run?.lastCalled;
  for (const { name } of hosted)
    if (!use.tools.has(name)) use.tools.set(name, { name, description: "", schema: {}, hosted: { through } });
  if (isSide) return;
  use.models.add(request.model);
  use.streams ||= request.stream;
  use.toolFormat ??= toolFormat;
  use.instructions ??= request.messages.find(({ role }) => role === "system")?.text;
}

/** What to do where the app failed for want of something that the stand-in did not give it. */
export function modelRemedy({ demanded, unserved, refused }: ModelUse): string | undefined {
  if (refused) return `its model provider would refuse one of its requests, and so did the stand-in: ${refused}`;
  if (demanded) {
    return `it demands a call to ${demanded.join(" or ")}: in app.tools, give {{query}} to a tool that searches, or {{reply}} to one that carries the answer`;
  }
  if (unserved === undefined) return undefined;
  return `it sent ${unserved} to its model provider, which the stand-in does not serve: turn that off in app.env, or see the stand-in's list of APIs`;
}
