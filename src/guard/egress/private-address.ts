import { addressNumber, addressSpan } from "../../base/ip-address.ts";

/** What IANA's special-purpose registries do not call globally reachable, and multicast. */
const PRIVATE_IPV4 = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
];
const PRIVATE_IPV6 = ["2001::/23", "2001:db8::/32", "3fff::/20"];
/** No other space is given out for public use: IPv4, IPv4 behind NAT64, and IPv6's global unicast. */
const ALLOCATED = ["0.0.0.0/0", "64:ff9b::/96", "2000::/3"];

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

const isAllocated = addressList(ALLOCATED);
let isSpecial: ((address: string) => boolean) | undefined;

/** True for every address that the public internet does not route, and for anything that is no plain address. */
export function isPrivateAddress(address: string): boolean {
  isSpecial ??= addressList([...PRIVATE_IPV4.flatMap(withGatewayForms), ...PRIVATE_IPV6]);
  return !isAllocated(address) || isSpecial(address);
}

/** True for a name that public DNS cannot hold: one word, an empty label, or a suffix that is for local use. */
export function isInternalName(name: string): boolean {
  return /^[^.]*$|^\.|\.\.|\.(?:|localhost|localdomain[46]?|local|internal|intranet|private|corp|home|lan|svc|home\.arpa)$/.test(
    name,
  );
}
