/** Controls, direction overrides and what XML forbids: all can hide text, or rewrite what stands beside it. */
const HIDDEN = /[^\P{Cc}\t\n]|[\p{Cs}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufffe\uffff\u{e0000}-\u{e007f}]/gu;

/** Spells out the characters that would act rather than show. Tabs and line feeds stay. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

const entity = (character: string) => `&#${character.charCodeAt(0)};`;
const oneLine = (text: string) => visible(text.replace(/\r\n|[\n\t]/g, " "));

/** For an element's content or a quoted attribute. */
export function escapeHtml(text: string): string {
  return visible(text.replaceAll("\r\n", "\n")).replace(/[&<>"']/g, entity);
}

/** For an element's content or a quoted attribute. */
export function escapeXml(text: string): string {
  return escapeHtml(text).replace(/[\t\n]/g, entity);
}

/**
 * For one line of prose or one table cell. The text becomes a code span, the one place where GitHub makes no link of
 * a bare address, an @name or a #number.
 */
export function escapeMarkdown(text: string): string {
  const line = oneLine(text).trim();
  if (/^(?:\p{L}[\p{L}\p{N} ,;'%()]*)?$/u.test(line)) return line;
  const longestRun = (line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  // Renderers disagree on whether \\| ends a cell, so no real bar is left.
  return `${fence} ${line.replaceAll("|", "∣")} ${fence}`;
}

/** One field, quoted where it must be. What a spreadsheet would run as a formula gets a leading apostrophe. */
export function escapeCsvCell(text: string): string {
  const isFormula = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/.test(text) && !/^[+-]?\d+(?:\.\d+)?$/.test(text);
  const cell = isFormula ? `'${text}` : text;
  return /[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** For one line of a terminal, or of a CI log, where a line of its own could pose as a verdict or a command. */
export function escapeTerminal(text: string): string {
  return oneLine(text).replaceAll("##[", "## [");
}
