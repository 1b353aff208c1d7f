import { BlockList, isIP } from "node:net";

const familyOf = (address: string) => (isIP(address) === 4 ? "ipv4" : "ipv6");

export function listOf(ranges: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [address = "", bits] of ranges.map((range) => range.split("/")))
    list.addSubnet(address, Number(bits ?? (isIP(address) === 4 ? 32 : 128)), familyOf(address));
  return (address) => list.check(address, familyOf(address));
}

const isReserved = listOf(
  `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
  192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 3fff::/20`.split(
    /\s+/,
  ),
);
const isInUse = listOf(["0.0.0.0/0", "2000::/3"]);
const LOCAL_SUFFIX = /\.(localhost|localdomain[46]?|local|internal|intranet|private|corp|home|lan|svc|home\.arpa)$/;

/** The IPv4 address that a NAT64 or 6to4 gateway would pass this one on to. */
function behindGateway(address: string): string | undefined {
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(Math.max(0, 8 - head.length - tail.length)).fill("0"), ...tail];
  const hex = groups.map((group) => group.padStart(4, "0")).join("");
  const [, inner] = /^(?:0064ff9b0{16}|2002)(.{8})/.exec(hex) ?? [];
  return inner && Buffer.from(inner, "hex").join(".");
}

/** Whether "*" covers a canonical host. */
export function isPublicHost(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  if (isIP(address) === 0) {
    const labels = host.split(".");
    return labels.length > 1 && !labels.includes("") && !LOCAL_SUFFIX.test(host);
  }
  const reached = behindGateway(address) ?? address;
  return isInUse(reached) && !isReserved(reached);
}
