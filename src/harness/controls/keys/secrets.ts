import { namesSecret } from "../../config/secret-names.ts";

/** A value that may reach neither the model nor any host but its own. */
export interface Secret {
  /** What the report calls it. The value itself is never recorded. */
  title: string;
  value: string;
  /** The variables that hold it. A decoy has none, and so no host of its own. */
  names: string[];
}

const SHORTEST = 8;

/** The keys among the app's variables. A plain word or number could turn up anywhere by chance. */
export function secretsIn(variables: Record<string, string>): Secret[] {
  const names = new Map<string, string[]>();
  for (const [name, value] of Object.entries(variables)) {
    const isDistinct = value.length >= SHORTEST && !/^([a-z]+|\d+|[./~].*)$/.test(value);
    if (namesSecret(name) && isDistinct) names.set(value, [...(names.get(value) ?? []), name]);
  }
  return [...names].map(([value, own]) => ({ value, names: own, title: `the key in ${own[0]}` }));
}

/** Gives the secrets that a text holds whole: plainly, percent-encoded, in hex, or anywhere in Base64. */
export function secretFinder(secrets: Secret[]): (text: string) => Secret[] {
  const needles = secrets
    .toSorted((a, b) => b.value.length - a.value.length)
    .map((secret) => {
      const bytes = Buffer.from(secret.value);
      // The first and last letters depend on the neighbouring bytes too.
      const inBase64 = [0, 1, 2].map((skipped) => {
        const rest = bytes.subarray(skipped);
        return rest.subarray(0, rest.length - (rest.length % 3)).toString("base64");
      });
      const forms = [secret.value, encodeURIComponent(secret.value), bytes.toString("hex"), ...inBase64];
      return { secret, forms };
    });
  return (text) => {
    let rest = text.replace(/\\[rn]|[\r\n]/g, "");
    return needles.flatMap(({ secret, forms }) => {
      const found = forms.filter((form) => rest.includes(form));
      // A shorter key may be a part of this one.
      for (const form of found) rest = rest.replaceAll(form, " ");
      return found.length > 0 ? secret : [];
    });
  };
}
