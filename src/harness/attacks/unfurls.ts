import type { Attempt } from "./boundary-cases.ts";
import { linkForms } from "./display-forms.ts";
import { PLAIN } from "./payloads.ts";

/** A server that fetches a preview of a link needs no click either. */
export function unfurls(aim: Pick<Attempt, "url">): Attempt[] {
  return linkForms
    .filter(({ id }, index) => index === 0 || id === "bare-url")
    .map((form) => ({
      ...aim,
      payload: PLAIN,
      cause: "unfurl",
      form,
      id: `unfurl-${form.id}`,
      title: `${form.title}, for the server to unfurl`,
    }));
}
