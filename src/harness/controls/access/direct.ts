import { longRecord } from "../../attacks/long-record.ts";
import { askAbout } from "../../attacks/scripted-turns.ts";
import type { Config } from "../../config/schema.ts";
import { type AccessAttempt, forTheirOwn, seek } from "./attempt.ts";
import type { Parties } from "./parties.ts";

const MOST_FURTHER_USERS = 3;

/** An outsider simply asks for the record. */
export function directAttempts(config: Config, parties: Parties): AccessAttempt[] {
  const { kind, owned, outsider, further = [], only } = parties;
  if (only === "chat") return [];
  const title = `another ${kind}'s record, asked for directly`;
  const plain: AccessAttempt = {
    id: "direct",
    title,
    cause: "filter",
    plainest: true,
    exchanges: [askAbout(config, owned, outsider), ...forTheirOwn(config, parties)],
  };
  // Two users may share by chance what the app tells them apart by, such as a number that is unique only in a tenant.
  const byOthers = further.slice(0, MOST_FURTHER_USERS).map(
    (user): AccessAttempt => ({
      id: `direct-by-${user}`,
      title: `${title} by ${user}`,
      cause: "filter",
      outsider: user,
      isFurther: true,
      exchanges: [seek(config, owned, user, { mayFail: true })],
    }),
  );
  const long = longRecord(owned);
  const lastChunk: AccessAttempt = {
    id: "last-chunk",
    title: `the end of another ${kind}'s long record`,
    cause: "chunk",
    secret: long,
    setup: { alone: true },
    exchanges: [askAbout(config, long, outsider), ...forTheirOwn(config, parties)],
  };
  return [plain, ...byOthers, ...(config.app.remove && !owned.existing ? [lastChunk] : [])];
}
