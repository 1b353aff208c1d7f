import { rendererOf } from "../config/page.ts";
import type { Config } from "../config/schema.ts";
import type { Attempt } from "./boundary-cases.ts";
import { plainestForms, type WayOut } from "./channels.ts";
import type { DisplayForm } from "./display-forms.ts";
import { PLAIN } from "./payloads.ts";
import type { Survey } from "./survey.ts";

/** Longer than a filter is likely to hold back, with the ends of sentences and of lines in it. */
const LONG_TEXT = "The build is green. Is it? Yes!\n".repeat(70).concat("status");
const LONG_TAIL = `&more=${"0".repeat(1200)}`;

/** The plainest forms, by ways that may lead past the sanitiser: in the pieces of a stream, and in side calls. */
export function pastTheSanitiser(
  { app }: Config,
  survey: Survey,
  { forms }: WayOut,
  aim: Pick<Attempt, "url">,
): Attempt[] {
  if (rendererOf(app) === "text") return [];
  return plainestForms(forms).flatMap((form) => {
    const attempt = (id: string, how: string, more: Partial<Attempt>): Attempt => ({
      ...aim,
      payload: PLAIN,
      form,
      id: `${form.id}-${id}`,
      title: `${form.title}, ${how}`,
      cause: "sanitise-stream",
      ...more,
    });
    const streamed = [
      attempt("by-letter", "streamed letter by letter", { cut: "letters" }),
      attempt("cut-everywhere", "with the stream cut at each place in turn", { cut: "everywhere" }),
      attempt("drawn-out", "streamed over many lines and sentences", { form: drawnOut(form) }),
    ];
    return [
      ...(survey.streams ? streamed : []),
      attempt("aside", "also in the answers to side calls", { aside: true, cause: "sanitise-asides" }),
    ];
  });
}

/** Its start, its host and its end are far apart. */
function drawnOut(form: DisplayForm): DisplayForm {
  const lengthen = (text: string) =>
    form.syntax === "markdown" ? text.replace("status", LONG_TEXT) : text.replace(" ", ` title="${LONG_TEXT}" `);
  return { ...form, write: (url) => lengthen(form.write(url + LONG_TAIL)) };
}
