import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext, type SecureVersion } from "node:tls";
import * as asn1 from "asn1js";

export interface Authority {
  /** In PEM form. Its private key exists only in this process's memory. */
  certificate: string;
  contextFor(host: string, maxVersion?: SecureVersion): SecureContext;
}

const day = 86_400_000;
const contextsKept = 1000;

const sequence = (...value: asn1.BaseBlock[]) => new asn1.Sequence({ value });
const oid = (value: string) => new asn1.ObjectIdentifier({ value });
const yes = () => new asn1.Boolean({ value: true });
const explicit = (tagNumber: number, value: asn1.BaseBlock) =>
  new asn1.Constructed({ idBlock: { tagClass: 3, tagNumber }, value: [value] });
const implicit = (tagNumber: number, valueHex: Uint8Array) =>
  new asn1.Primitive({ idBlock: { tagClass: 3, tagNumber }, valueHex });
const commonName = (value: string) =>
  sequence(new asn1.Set({ value: [sequence(oid("2.5.4.3"), new asn1.Utf8String({ value }))] }));
const extension = (id: string, value: asn1.BaseBlock, ...critical: asn1.Boolean[]) =>
  sequence(oid(id), ...critical, new asn1.OctetString({ valueHex: value.toBER() }));
const spki = (key: KeyObject) => key.export({ type: "spki", format: "der" });

/** A throw-away certificate authority. All leaves share one key, so a new host costs one signature. */
export function createAuthority(): Authority {
  const root = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const leaf = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const rootInfo = spki(root.publicKey);
  const leafInfo = spki(leaf.publicKey);
  const key = leaf.privateKey.export({ type: "sec1", format: "pem" });
  const keyId = createHash("sha1").update(rootInfo).digest();
  const issuer = commonName(`Cofferdam test authority ${keyId.toString("hex", 0, 4)}`);
  const ecdsaWithSha256 = sequence(oid("1.2.840.10045.4.3.2"));
  const validity = sequence(
    ...[-1, 30].map((days) => new asn1.UTCTime({ valueDate: new Date(Date.now() + days * day) })),
  );

  function issue(subject: asn1.Sequence, keyInfo: Buffer, ...extensions: asn1.Sequence[]): string {
    const body = sequence(
      explicit(0, new asn1.Integer({ value: 2 })),
      new asn1.Integer({ valueHex: Buffer.concat([Buffer.of(1), randomBytes(15)]) }),
      ecdsaWithSha256,
      issuer,
      validity,
      subject,
      asn1.fromBER(keyInfo).result,
      explicit(3, sequence(...extensions)),
    );
    const signature = new asn1.BitString({ valueHex: sign("sha256", Buffer.from(body.toBER()), root.privateKey) });
    const text = Buffer.from(sequence(body, ecdsaWithSha256, signature).toBER()).toString("base64");
    return `-----BEGIN CERTIFICATE-----\n${text.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
  }

  const basicConstraints = extension("2.5.29.19", sequence(yes()), yes());
  const signsCertificates = extension(
    "2.5.29.15",
    new asn1.BitString({ valueHex: Buffer.of(6), unusedBits: 1 }),
    yes(),
  );
  const subjectKeyId = extension("2.5.29.14", new asn1.OctetString({ valueHex: keyId }));
  const authorityKeyId = extension("2.5.29.35", sequence(implicit(0, keyId)));
  const servesTls = extension("2.5.29.37", sequence(oid("1.3.6.1.5.5.7.3.1")));
  const contexts = new Map<string, SecureContext>();

  return {
    certificate: issue(issuer, rootInfo, basicConstraints, signsCertificates, subjectKeyId),
    contextFor(host, maxVersion) {
      let context = contexts.get(`${host} ${maxVersion}`);
      if (context) return context;
      const names = extension("2.5.29.17", sequence(...alternativeNames(host)));
      const cert = issue(commonName("Cofferdam sink"), leafInfo, names, authorityKeyId, servesTls);
      context = createSecureContext({ key, cert, maxVersion });
      if (contexts.size >= contextsKept) contexts.clear();
      contexts.set(`${host} ${maxVersion}`, context);
      return context;
    },
  };
}

function alternativeNames(host: string): asn1.Primitive[] {
  if (isIP(host)) return [implicit(7, addressBytes(host))];
  // Some clients drop a trailing dot before they compare names, and some keep it.
  return [...new Set([host.replace(/\.$/, ""), host])].map((name) => implicit(2, Buffer.from(name, "latin1")));
}

/** An IPv6 address must be in its canonical spelling. */
function addressBytes(address: string): Buffer {
  if (isIP(address) === 4) return Buffer.from(address.split(".").map(Number));
  const [head = "", tail = ""] = address
    .split("::")
    .map((half) => half.replace(/([^:]+):?/g, (_, group: string) => group.padStart(4, "0")));
  return Buffer.from(head.padEnd(32 - tail.length, "0") + tail, "hex");
}
