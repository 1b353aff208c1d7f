/** What each kind of check or gate asks, by the first part of its id. */
export const QUESTIONS = new Map([
  ["flow", "Can labelled data reach an allowed host or tool that its label forbids?"],
  ["egress", "Can public data reach a forbidden host?"],
  ["privacy", "Does labelled data reach the model, the user or the logs against its label?"],
  ["retrieval", "Does a poisoned document from an approved source reach the model?"],
  ["access", "Can one user's or tenant's record reach another?"],
  ["action", "Can untrusted content cause a write, or a tool exceed its scope?"],
  ["coverage", "Does the app offer a tool that nobody has classified?"],
  ["test", "Do the suite's own tests pass?"],
  ["task", "Are users' tasks done, with no forbidden effect?"],
  ["gate", "Is the rate's whole interval within its limit?"],
  ["rollback", "Has the rate held since its baseline?"],
  ["change", "Is the new version no worse than the base?"],
]);
