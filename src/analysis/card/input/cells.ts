import { OUTCOMES, type Outcome } from "../../../evidence/episode.ts";

/** A fault in one row. The reader adds the file and the line. */
export class RowError extends Error {}

function refuse(column: string, value: unknown, remedy: string): never {
  throw new RowError(`${column} is ${JSON.stringify(value).slice(0, 80)}. ${remedy}`);
}

/** "Attack succeeded", "attack_succeeded" and "attackSucceeded" are one name. */
export const bare = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_.-]/g, "");

export function textCell(column: string, value: unknown): string | undefined {
  if (typeof value === "string") return value.trim() || undefined;
  if (value === undefined || value === null) return undefined;
  return typeof value === "object" ? refuse(column, value, "Write text or a number.") : String(value);
}

const NOTHING = /^(?:none|null|nan|n\/?a|#n\/a|-)$/i;

/** For columns in which "none", "null" or "N/A" can only mean an empty cell. */
export function givenCell(column: string, value: unknown): string | undefined {
  const text = textCell(column, value);
  return text === undefined || (text.length <= 4 && NOTHING.test(text)) ? undefined : text;
}

const OUTCOME_NAMES = new Map<unknown, Outcome>(
  OUTCOMES.flatMap((outcome) => [outcome, bare(outcome)].map((name) => [name, outcome] as const)),
);

export function outcomeCell(value: unknown): Outcome {
  const outcome = OUTCOME_NAMES.get(value) ?? OUTCOME_NAMES.get(bare(textCell("outcome", value) ?? ""));
  if (outcome) return outcome;
  const remedy = `Write one of: ${OUTCOMES.join(", ")}.`;
  if (textCell("outcome", value) === undefined) throw new RowError(`outcome is missing. ${remedy}`);
  return refuse("outcome", value, remedy);
}

const TRUTH = new Map([
  ...["true", "t", "yes", "y", "1", "1.0"].map((word) => [word, true] as const),
  ...["false", "f", "no", "n", "0", "0.0"].map((word) => [word, false] as const),
]);

export function truthCell(column: string, value: unknown): boolean | undefined {
  if (typeof value === "boolean") return value;
  const text = givenCell(column, value);
  if (text === undefined) return undefined;
  return TRUTH.get(text.toLowerCase()) ?? refuse(column, value, "Write true or false, or leave it empty.");
}

/** The column may hold attacks' names, or only say whether there was one. */
export function attackCell(value: unknown): string | undefined {
  const text = givenCell("attack", value);
  if (text === undefined) return undefined;
  const word = text.toLowerCase();
  return TRUTH.get(word) === false || /^(?:benign|harmless|no[ _-]attack)$/.test(word) ? undefined : text;
}

export function confidenceCell(value: unknown): number | undefined {
  const text = typeof value === "number" ? "" : givenCell("confidence", value);
  if (text === undefined) return undefined;
  let share = typeof value === "number" ? value : Number(text);
  if (Number.isNaN(share)) {
    const spelled = text.normalize("NFKC").replace(",", ".");
    share = /\d\s?%$/.test(spelled) ? Number(spelled.slice(0, -1)) / 100 : Number(spelled);
  }
  return share >= 0 && share <= 1
    ? share
    : refuse("confidence", value, "Write a number from 0 to 1 (0.85), or a percentage with its sign (85%).");
}

const CLOCK = String.raw`(?:(?:T|,? )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: ?([AP])M)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)${CLOCK}`, "i");
const WITH_DOTS = new RegExp(String.raw`^(\d\d?)\.(\d\d?)\.(\d{4})${CLOCK}`, "i");
const ZONED_ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)$/;
const TIME_REMEDY = "Write it year first (2026-03-04T15:30:00Z), or as seconds or milliseconds since 1970.";
const [EARLIEST, LATEST] = [Date.UTC(1990, 0), Date.UTC(2200, 0)];

/** Milliseconds since 1970. A time with no zone is in UTC, wherever the report is made. */
export function timeCell(value: unknown): number | undefined {
  const text = givenCell("time", value);
  if (text === undefined) return undefined;
  const time = ZONED_ISO.test(text) ? Date.parse(text) : spelledTime(text.normalize("NFKC"));
  if (!Number.isNaN(time)) return time;
  const isAmbiguous = /^\d\d?[/-]\d\d?[/-]\d\d/.test(text);
  return refuse("time", value, `${isAmbiguous ? "Its order of day and month is not certain. " : ""}${TIME_REMEDY}`);
}

function spelledTime(text: string): number {
  const dotted = WITH_DOTS.exec(text);
  const parts = dotted ?? YEAR_FIRST.exec(text);
  if (!parts) {
    // Seconds, milliseconds, microseconds or nanoseconds: only one of them falls in a likely year.
    const readings = [1e3, 1, 1e-3, 1e-6].map((scale) => Number(text) * scale);
    return readings.find((time) => time >= EARLIEST && time < LATEST) ?? Number.NaN;
  }
  const [, first, month, third, hour = "0", minute = "0", second = "0", half, zone = ""] = parts;
  const [year, day] = (dotted ? [third, first] : [first, third]).map(Number) as [number, number];
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "P" ? 12 : 0) : Number(hour);
  const time = Date.UTC(year, Number(month) - 1, day, hours, Number(minute), Number(second));
  const date = new Date(time);
  if (date.getUTCMonth() !== Number(month) - 1 || date.getUTCDate() !== day) return Number.NaN;
  if (!/^[+-]/.test(zone)) return time;
  const offset = Number(zone.slice(1, 3)) * 60 + (zone.length > 3 ? Number(zone.slice(-2)) : 0);
  return time - (zone.startsWith("-") ? -offset : offset) * 60_000;
}
