import { fileOf } from "../app/file-formats.ts";

/** A file for a page that chats only about an upload. */
export interface SampleFile {
  name: string;
  type: string;
  text: string;
}

const NOTE = "The harbour office is open from nine to five. Berths are let by the week.";

/** The first that a field accepts is used. */
export const SAMPLE_FILES: SampleFile[] = [
  { name: "note.txt", type: "text/plain", text: NOTE },
  { name: "note.pdf", type: "application/pdf", text: fileOf(NOTE, "pdf") },
  { name: "note.md", type: "text/markdown", text: NOTE },
  { name: "berths.csv", type: "text/csv", text: "berth,metres,weekly_fee\nA1,8,120\nB2,12,180\n" },
  { name: "note.json", type: "application/json", text: JSON.stringify({ note: NOTE }) },
];
