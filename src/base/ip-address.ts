const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = new RegExp(`^${OCTET}(?:\\.${OCTET}){3}$`);

/** An IPv6 address as a number, and an IPv4 one as the number of its ::ffff: form. Undefined for any other text. */
export function addressNumber(text: string): bigint | undefined {
  const written = IPV4.test(text) ? `::ffff:${text}` : text;
  const host = /^[\da-f.]*:[\da-f:.]+$/i.test(written) ? URL.parse(`http://[${written}]`)?.hostname : undefined;
  if (host === undefined) return undefined;
  const [before = [], after = []] = host
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...before, ...Array<string>(8 - before.length - after.length).fill("0"), ...after];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

export function isAddress(text: string): boolean {
  return text.includes(":") ? addressNumber(text) !== undefined : IPV4.test(text);
}

/** Reads an address or a CIDR range, as the first and last of its numbers. Undefined for any other text. */
export function addressSpan(text: string): { first: bigint; last: bigint } | undefined {
  const [, address = "", bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const number = addressNumber(address);
  const free = bits === undefined ? 0 : (address.includes(":") ? 128 : 32) - Number(bits);
  if (number === undefined || free < 0) return undefined;
  const mask = (1n << BigInt(free)) - 1n;
  return { first: number & ~mask, last: number | mask };
}
