import { action } from "./action/action.ts";
import type { ControlDefinition } from "./control.ts";
import { egress } from "./egress.ts";
import { flow } from "./flow.ts";

/** In the order in which they run. Those with public data come first, while the app has seen no labelled record. */
export const controls: ControlDefinition[] = [egress, action, flow];
