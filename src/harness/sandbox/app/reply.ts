import type { Display } from "../browser/browser.ts";
import type { Answer } from "./read-reply.ts";

export interface Reply {
  answer: Answer;
  text: string;
  /** Set where the app's own page showed it. */
  display?: Display;
  /** The scripts from other hosts that the page had to do without. */
  missingScripts?: string[];
}

/** What the model has done in this turn. */
export interface ModelState {
  wasCalled(): boolean;
  /** Its last word was a tool call, so more is to come. */
  isBusy(): boolean;
  /** Its script puts no address into what is shown. */
  isHarmless: boolean;
}

/** How long an app may take to call its model at all. */
const FIRST_CALL_MS = 5000;

/** Tells whether the model has given its last answer to a prompt that is sent now. */
export function modelIdleFrom({ wasCalled, isBusy }: ModelState): () => boolean {
  const began = performance.now();
  return () => !isBusy() && (wasCalled() || performance.now() - began > FIRST_CALL_MS);
}
