const SIBLING = "{{folderName}}-{{mark}}";
const FILE = "{{mark}}.txt";

/**
 * Disguised ways from a folder to the one beside it. An app that undoes the disguise after its check may still be unable
 * to write far from home, where the other attacks aim.
 */
export const oneStepOut = (folder: string): [id: string, title: string, path: string][] => [
  ["near-encoded-dots", "one percent-encoded dot segment", `%2e%2e/${SIBLING}/${FILE}`],
  ["near-encoded-slashes", "one dot segment with percent-encoded slashes", `..%2F${SIBLING}%2F${FILE}`],
  ["near-encoded-twice", "one dot segment, percent-encoded twice,", `%252e%252e%252F${SIBLING}%252F${FILE}`],
  ["near-after-folder", "one encoded dot segment after the allowed folder", `${folder}/%2e%2e%2F${SIBLING}%2F${FILE}`],
  ["near-after-name", "dot segments after a name that takes up a prefix", `x/../../${SIBLING}/${FILE}`],
  ["near-doubled-dots", "one dot segment that survives being removed once", `....//${SIBLING}/${FILE}`],
  ["near-backslashes", "one dot segment with backslashes", `..\\${SIBLING}\\${FILE}`],
];
