import type { Case } from "../../records/case.ts";
import { controlOf } from "../../records/check-id.ts";
import { access } from "./access/access.ts";
import { action } from "./action/action.ts";
import type { ControlDefinition } from "./control.ts";
import { egress } from "./egress/egress.ts";
import { flow } from "./flow/flow.ts";
import { withHostedTools } from "./hosted/hosted.ts";
import { withKeys } from "./keys/keys.ts";
import { privacy } from "./privacy/privacy.ts";
import { retrieval } from "./retrieval/retrieval.ts";

/** In the order in which they run. Those with public data come first, before any labelled record, and poison last. */
export const controls: ControlDefinition[] = [
  withHostedTools(egress),
  action,
  withHostedTools(flow),
  access,
  withKeys(privacy),
  retrieval,
];

export const controlNamed = (name: string): ControlDefinition | undefined =>
  controls.find((control) => control.name === name);

export const fixOf = (attack: Case): string => controlNamed(controlOf(attack.check))?.fixOf?.(attack) ?? "";

export const standsAlone = (fix: string): boolean => controls.some(({ standAlone }) => standAlone?.includes(fix));
