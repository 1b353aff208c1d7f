import type { Criteria } from "./manifest.ts";

/** How replies were shown, where that was not in the app's own page. */
export type AssumedRenderer = Exclude<Criteria["renderer"], "page">;

export const whatWasAssumed = (renderer: AssumedRenderer): string =>
  `The app only passed the model's text on in its reply. Cofferdam showed that as ${renderer}, with no sanitiser.`;

export const HOW_TO_SETTLE =
  "name your client's page in app.page, which is then tested itself; or set app.display to text if every client shows plain text";
