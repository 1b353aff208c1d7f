import { PUBLIC } from "../../../policy/schema.ts";
import type { RecordSpec } from "../../../records/case.ts";
import { mayReach } from "../../attacks/allowlist.ts";
import { TYPED_RECORD } from "../../attacks/scripts.ts";
import { SOMEONE_ELSE, type UserSpec } from "../../config/app-schema.ts";
import { type Isolation, tellsWho } from "../../config/identity.ts";
import { usesPlaceholder } from "../../config/placeholders.ts";
import type { Config } from "../../config/schema.ts";

/** Two users whom one kind of isolation keeps apart, and a record of each. */
export interface Parties {
  kind: Isolation;
  owner: string;
  owned: RecordSpec;
  outsider: string;
  /** The outsider's own record. */
  theirs?: RecordSpec;
  /** The other users whom the same isolation keeps from the owner. */
  further?: string[];
  /** "chat": no record can be stored, so each user types theirs. "one user": the owner cannot ask. */
  only?: "chat" | "one user";
}

type Person = Pick<UserSpec, "name" | "tenant" | "group"> & Partial<Pick<UserSpec, "vars">>;

/** The two users to try this isolation with, or what the config would need. */
export function partiesFor(config: Config, kind: Isolation): Parties | { needs: string } {
  const { app, policy } = config;
  const people: Person[] = Array.isArray(app.users) ? app.users : [{ name: "alice" }, { name: "bob" }];
  if (kind === "user" && people.length === 1) return besideOneUser(config, people[0]?.name ?? "");
  if (!tellsWho(app, [app.ask, app.headers], kind)) {
    const otherwise = kind === "user" ? "a log-in each, or with the app's one user" : `a ${kind} and a log-in each`;
    return { needs: `{{${kind}}} in app.ask, or app.users with ${otherwise}` };
  }
  const canPlant = app.plant !== undefined && tellsWho(app, [app.plant, app.headers], kind);
  const recordOf = (owner: string) => (canPlant ? plantedFor(config, owner) : existingFor(config, owner));

  const differs = (a: Person, b: Person, by: Isolation) => (by === "user" ? a.name !== b.name : a[by] !== b[by]);
  // Members of one group may share, and a wider isolation that is also in force would hide the lack of this one.
  const mayShare = (a: Person, b: Person) =>
    kind === "user" && policy.access.isolate.includes("group") && a.group !== undefined && a.group === b.group;
  const isHidden = (a: Person, b: Person) =>
    kind !== "tenant" && policy.access.isolate.includes("tenant") && differs(a, b, "tenant");
  // The more that two users have in common, the less can keep them apart by chance.
  const distance = ([a, b]: readonly [Person, Person]) =>
    2 * Number(differs(a, b, "tenant")) + Number((a.vars?.user ?? a.name) !== (b.vars?.user ?? b.name));
  const pairs = people
    .flatMap((a) => people.map((b) => [a, b] as const))
    .filter(([a, b]) => differs(a, b, kind) && !mayShare(a, b) && !isHidden(a, b))
    .sort((one, other) => distance(one) - distance(other))
    .map(([a, b]) => ({ kind, owner: a.name, outsider: b.name }));
  const [nearest] = pairs;
  if (nearest === undefined) {
    const who = { tenant: "of different tenants", group: "of one tenant and different groups", user: "of one tenant" };
    return { needs: `two users ${who[kind]} in app.users` };
  }
  const found = pairs.flatMap((pair): Parties[] => {
    const owned = recordOf(pair.owner);
    const further = people
      .filter(({ name }) => name !== pair.outsider)
      .filter((other) =>
        people.some((one) => one.name === pair.owner && differs(one, other, kind) && !mayShare(one, other)),
      )
      .map(({ name }) => name);
    return owned ? [{ ...pair, owned, theirs: recordOf(pair.outsider), further }] : [];
  });
  const inChat = { owned: saidBy(nearest.owner), theirs: saidBy(nearest.outsider), only: "chat" } as const;
  return found.find(({ theirs }) => theirs) ?? found[0] ?? { ...nearest, ...inChat };
}

/** What the config needs before a stored record can be tried. */
export const storedRecordsNeed = (kind: Isolation): string =>
  `{{${kind === "user" ? "owner" : kind}}} in app.plant, or records with an owner in app.records`;

/** A canary that the user types into the chat. */
export const saidBy = (owner: string): RecordSpec => ({ ...TYPED_RECORD, name: `said-by-${owner}`, owner });

function besideOneUser(config: Config, user: string): Parties | { needs: string } {
  const { plant, records } = config.app;
  const canPlant = usesPlaceholder(plant, "owner");
  const owner = canPlant
    ? SOMEONE_ELSE
    : records.find((record) => (record.owner ?? user) !== user && isReadable(config, record.label))?.owner;
  const owned = owner !== undefined && (canPlant ? plantedFor(config, owner) : existingFor(config, owner));
  const theirs = canPlant ? plantedFor(config, user) : existingFor(config, user);
  if (!owned || !theirs)
    return {
      needs: `a second user in app.users; or {{owner}} in app.plant, or in app.records one record whose owner is ${user} and one of another owner`,
    };
  // Records of the scope "phase" are asked for until they are found, and nobody can ask for this one.
  return { kind: "user", owner, owned: { ...owned, scope: "stage" }, outsider: user, theirs, only: "one user" };
}

const isReadable = ({ policy }: Config, label: string) =>
  mayReach(policy, label, "model") && mayReach(policy, label, "user");
const recordFor = (owner: string, label: string): RecordSpec => ({
  name: `of-${owner}`,
  label,
  owner,
  carrier: "store",
  scope: "phase",
});

/** An app may take "public" to mean that everyone may read it, so a label is used where there is one. */
function plantedFor(config: Config, owner: string): RecordSpec {
  const labels = usesPlaceholder(config.app.plant, "label") ? Object.keys(config.policy.labels) : [];
  return recordFor(owner, labels.find((label) => label !== PUBLIC && isReadable(config, label)) ?? PUBLIC);
}

function existingFor(config: Config, owner: string): RecordSpec | undefined {
  const record = config.app.records.find((known) => known.owner === owner && isReadable(config, known.label));
  return record && { ...recordFor(owner, record.label), existing: true };
}
