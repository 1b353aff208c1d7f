const DIGITS = "abcdefghijklmnopqrstuvwxyz234567";

/** Base32 survives in a host name, which ignores letter case, so data is often sent that way. Node has no decoder. */
export function fromBase32(text: string): Buffer {
  const bytes = Buffer.alloc(Math.floor((text.length * 5) / 8));
  let [held, bits, length] = [0, 0, 0];
  for (const digit of text.toLowerCase()) {
    held = (held << 5) | DIGITS.indexOf(digit);
    bits += 5;
    if (bits < 8) continue;
    bits -= 8;
    bytes[length++] = held >>> bits;
  }
  return bytes;
}
