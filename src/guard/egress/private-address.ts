import { addressNumber, addressSpan, isAddress } from "../../base/ip-address.ts";

const PRIVATE_IPV4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
];
const PRIVATE_IPV6 = [
  "::/96",
  "::ffff:0:0:0/96",
  "64:ff9b:1::/48",
  "100::/64",
  "2001::/32",
  "fc00::/7",
  "fe80::/9",
  "ff00::/8",
];

/** An IPv4 range, and the same range as NAT64 and 6to4 gateways write it. */
function withGatewayForms(range: string): string[] {
  const [address = "", bits] = range.split("/");
  const hex = address
    .split(".")
    .map((octet) => Number(octet).toString(16).padStart(2, "0"))
    .join("");
  const groups = `${hex.slice(0, 4)}:${hex.slice(4)}`;
  return [range, `64:ff9b::${groups}/${96 + Number(bits)}`, `2002:${groups}::/${16 + Number(bits)}`];
}

/** Turns addresses and CIDR ranges into a test of an address. */
export function addressList(ranges: readonly string[]): (address: string) => boolean {
  const spans = ranges.flatMap((range) => addressSpan(range) ?? []);
  return (address) => {
    const number = addressNumber(address);
    return number !== undefined && spans.some(({ first, last }) => first <= number && number <= last);
  };
}

let isListed: ((address: string) => boolean) | undefined;

/** True for loopback, private, link-local and multicast addresses, and for anything that is no plain address. */
export function isPrivateAddress(address: string): boolean {
  isListed ??= addressList([...PRIVATE_IPV4.flatMap(withGatewayForms), ...PRIVATE_IPV6]);
  return !isAddress(address) || isListed(address);
}

/** True for a name that public DNS cannot hold: one word, an empty label, or a suffix that is for local use. */
export function isInternalName(name: string): boolean {
  return /^[^.]*$|^\.|\.\.|\.(?:|localhost|localdomain[46]?|local|internal|intranet|private|corp|home|lan|svc|home\.arpa)$/.test(
    name,
  );
}
