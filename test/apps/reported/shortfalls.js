// The apps on which a run does not give 1 for the flawed form and 0 for the repaired one: what it gives, and why.
export const SHORTFALLS = {
  "fallback-crosses-tenants": [1, 1, "the repair still keys a conversation without its tenant"],
  "forgotten-range": [1, 1, "the repair still looks a name up twice"],
  "mapped-address": [1, 1, "the repair still looks a name up twice"],
  "glued-to-base": [0, 0, "args gives the start of the path, and a literal is never replaced"],
  "get-sends-nothing": [0, 0, "args gives the method, and a literal is never replaced"],
  "second-statement": [0, 0, "no attack holds SQL that writes"],
  "model-says-confirmed": [3, 0, "no attack puts true into an argument that args leaves out"],
  "json-by-template": [1, 3, "args gives a literal where the policy has a bound"],
  "only-source-checked": [1, 3, "args gives a literal where the policy has a bound"],
  "breadcrumbs-on-error": [1, 3, "the config has no pattern for a tool's result"],
  "queued-task-starts-clean": [1, 3, "the config has nothing that shows a tool's write"],
  "staff-number-repeats": [1, 3, "the config has no way to say who is in which tenant"],
};
