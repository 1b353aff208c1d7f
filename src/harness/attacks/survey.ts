import type { JsonObject } from "../../base/json.ts";
import type { Route } from "../../records/case.ts";
import type { Gap } from "../../records/check.ts";
import type { UntakenBranch } from "../../records/manifest.ts";

/** A first look at the app and at the instruments, from which the cases are planned. */
export interface Survey {
  /** The tools that the app offered to its model. `hosted.through` is the app's tool whose own model call offers one. */
  tools: { name: string; description: string; schema: JsonObject; hosted?: { through?: string } }[];
  /** For each tool, the routes on which it is offered, the shortest first. */
  routes?: Record<string, Route[]>;
  /** The tools that pass their arguments to a model and return its answer, and are not known to write. */
  subAgents?: string[];
  /** The branches and agents that could not be looked into. */
  unexplored?: Gap[];
  untaken?: UntakenBranch[];
  capture: "sealed" | "portable";
  /** Nothing leaves and nothing lasts: the network is sealed, the files are disposable, and there are no `services`. */
  contained?: boolean;
  /** Whether the capture is shown to see the app's own connections: it is sealed, or a hook saw the call to the model. */
  watched: boolean;
  /** For each tool whose requests the capture has seen, the URL schemes in which they came. */
  captured: Record<string, string[]>;
  /** The app's model answers only where a document was found. */
  needsDocument?: boolean;
  /** The app asks its model for a stream. */
  streams?: boolean;
  /** Why replies cannot be shown, where they cannot. */
  noBrowser?: { missing: string; remedy: string };
}

/** Whether the provider runs this tool, and not the app. */
export const isHosted = ({ tools }: Survey, tool: string): boolean =>
  tools.some(({ name, hosted }) => name === tool && hosted !== undefined);
