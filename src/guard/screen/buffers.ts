import { endianness } from "node:os";

const SLAB = 2 ** 16;
let slab = new Uint16Array(0);

/** Short texts share an allocation, which costs more than reading one of them. */
export function room(length: number): Uint16Array {
  if (slab.length < length) slab = new Uint16Array(Math.max(SLAB, length));
  const part = slab.subarray(0, length);
  slab = slab.subarray(length);
  return part;
}

const isBigEndian = endianness() === "BE";
let units = new Uint16Array(0);
let bytes = Buffer.from(units.buffer);

/** A text's UTF-16 units, which are quicker to read than the string. The next call overwrites them. */
export function unitsOf(text: string): Uint16Array {
  if (units.length < text.length) {
    units = new Uint16Array(Math.max(SLAB, text.length));
    bytes = Buffer.from(units.buffer);
  }
  const written = bytes.write(text, "utf16le");
  if (isBigEndian) bytes.subarray(0, written).swap16();
  return units;
}
