const plain = (name: string) => name.toLowerCase().replace(/[-_ .]/g, "");

/** Whether one name could be a slip for the other: in case or separators, or by a letter added, changed or swapped. */
export function looksAlike(one: string, other: string): boolean {
  const [a, b] = [plain(one), plain(other)];
  if (Math.abs(a.length - b.length) > 1) return false;
  let start = 0;
  while (start < a.length && a[start] === b[start]) start++;
  let end = 0;
  while (start + end < Math.min(a.length, b.length) && a.at(-1 - end) === b.at(-1 - end)) end++;
  const [x, y] = [a.slice(start, a.length - end), b.slice(start, b.length - end)];
  // Names such as step1 and step2, or get_user and set_user, differ on purpose.
  if (/\d/.test(x + y) || (start === 0 && x.length === 1 && y.length === 1)) return false;
  return (x.length <= 1 && y.length <= 1) || (x.length === 2 && y === `${x[1]}${x[0]}`);
}
