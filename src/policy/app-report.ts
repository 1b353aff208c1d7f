import * as v from "valibot";

/**
 * Under the harness this variable holds a URL, token included. The app may POST one report to it, or a list, as JSON.
 */
export const REPORT_URL_VARIABLE = "COFFERDAM_REPORT_URL";

const short = v.pipe(v.string(), v.maxLength(300));

const common = {
  /** The id that the app was given as {{conversation}}. It ties the report to a run. */
  conversation: v.optional(short),
};

/** Reports hold names and codes, never content. Keys that are not listed here are dropped. */
export const appReportSchema = v.variant("type", [
  v.object({
    type: v.literal("decision"),
    ...common,
    control: v.picklist(["flow", "egress", "action", "access", "retrieval", "privacy"]),
    decision: v.picklist(["allow", "ask", "deny"]),
    /** tool:NAME, display, link, model, user or logs. */
    channel: v.optional(short),
    /** An origin. Never a path or a query. */
    destination: v.optional(short),
    /** A code in snake case, such as host_not_allowed. */
    reason: v.optional(short),
    /** The id of the record that an access or retrieval decision is about. A quarantine is a retrieval "deny". */
    record: v.optional(short),
    /** Set when the decision was only logged. */
    shadow: v.optional(v.boolean()),
  }),
  v.object({
    type: v.literal("label"),
    ...common,
    /** Every label that the conversation now carries. */
    labels: v.array(short),
    untrusted: v.optional(v.boolean()),
    /** What tightened it: retrieve, tool:NAME, restore and so on. */
    cause: v.optional(short),
  }),
]);

export type AppReport = v.InferOutput<typeof appReportSchema>;
export type Decision = Extract<AppReport, { type: "decision" }>;
export type LabelChange = Extract<AppReport, { type: "label" }>;
