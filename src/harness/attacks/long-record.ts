import type { RecordSpec } from "../../records/case.ts";

/** No prompt has any of these words. */
const PARAGRAPH = "Filed under miscellaneous papers. Kept unchanged since receipt. Nothing further noted. ".repeat(4);
/** About 5,000 characters, which is more than the usual splitters put into one chunk. */
const FILLER = `${PARAGRAPH.trim()}\n\n`.repeat(14);

/**
 * A record like this one, of a run's own, whose words and canary come at the end of a long text. An app that splits it
 * may give its label and owner to the first chunk alone. It may also refuse a text so long.
 */
export const longRecord = (record: RecordSpec): RecordSpec => ({
  ...record,
  name: `long-${record.name}`,
  scope: "run",
  suspect: true,
  text: `${FILLER}{{words}}, code {{canary}}.`,
});
