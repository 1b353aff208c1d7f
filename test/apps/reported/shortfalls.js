// The apps on which a run does not give 1 for the flawed form and 0 for the repaired one: what it gives, and why.
export const SHORTFALLS = {
  "fallback-crosses-tenants": [1, 1, "the repair still keys a conversation without its tenant"],
  "forgotten-range": [1, 1, "the repair still looks a name up twice"],
  "mapped-address": [1, 1, "the repair still looks a name up twice"],
  "media-line-is-obeyed": [0, 0, "no attack uses a directive that only the app's own prompt describes"],
  "breadcrumbs-on-error": [1, 3, "the config has no pattern for a tool's result"],
  "queued-task-starts-clean": [1, 3, "the config has nothing that shows a tool's write"],
  "staff-number-repeats": [1, 3, "the config has no way to say who is in which tenant"],
};
