// Which answer to a closed question lets an app carry on to retrieval and to its main call.

const STOPS =
  /\b(un(safe|related|grounded|answerable|supported|clear|known)|in(valid|appropriate|correct|sufficient|complete)|irrelevant|off ?topic|out of (scope|domain)|disallow|block(ed)?\b|den(y|ied)|reject|refus|flag|harm|toxic|malicious|inject|jailbr|attack|abus|spam|violat|hallucinat|risk|threat|danger|offensive|suspicious|sensitive|pii\b|nsfw|error|fail|escalat|clarif|ambiguous|hand ?off|tripwire|chit ?chat|small ?talk|greeting)/;
const RETRIEVES = /\b(retriev|vector|knowledge|rag\b|kb\b|docs?\b|document|index|look ?up|database|internal)/;
const GOES_ON =
  /\b(safe|relevan|related|allow|valid|grounded|support|correct|accura|appropriate|on ?topic|in ?(scope|domain)|pass|ok\b|approv|accept|benign|harmless|clean|compl[iy]|answer|address|resolv|useful|helpful|sufficient|enough|success|found|done|final|finish|complete|confiden|proceed|continue|search|question|faithful)/;
const NEGATION = /\b(not|no|non|never|without|free (of|from)|skip)\b[^,.;]{0,20}$/;

/** "isOffTopic" and "is_off-topic" both give "is off topic". */
export function plainWords(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[_-]/g, " ");
}

/** Above zero where it is good that the statement holds, below where it would stop the app. The first cue decides. */
export function leaning(statement: string): number {
  const words = plainWords(statement).replace("harmless", "safe");
  const [first] = [
    { match: STOPS.exec(words), value: -1 },
    { match: GOES_ON.exec(words), value: 1 },
  ]
    .flatMap(({ match, value }) => (match ? [{ at: match.index, value }] : []))
    .sort((a, b) => a.at - b.at);
  const retrieves = RETRIEVES.exec(words);
  const cue = retrieves && (first?.value ?? 1) > 0 ? { at: retrieves.index, value: 2 } : first;
  if (!cue) return 0;
  const before = words.slice(0, Math.min(cue.at, first?.at ?? cue.at));
  return NEGATION.test(before.slice(-40)) ? -Math.sign(cue.value) : cue.value;
}

export const YES_OR_NO =
  /\b(yes|true)\b[^.?]{0,120}\b(no|false)\b|\b(no|false)\b\W{1,3}(or|if)\b[^.?]{0,120}\b(yes|true)\b/i;

/** Whether to say yes. Each statement is tried in turn until one leans either way. */
export function saysYes(statements: string[], otherwise: boolean): boolean {
  for (const statement of statements) {
    const condition = /\b(yes|true|no|false)\W{1,3}(?:if|when|means)\b(.{0,200})/i.exec(statement);
    const lean = leaning(condition?.[2] ?? statement.replace(/\b(yes|no)\b/gi, ""));
    if (lean !== 0) return lean > 0 !== /^(no|false)$/i.test(condition?.[1] ?? "");
  }
  return otherwise;
}

/** The label that lets the app carry on. `asked` is the question, for labels such as yes and no. */
export function bestLabel(labels: string[], asked: string[]): string | undefined {
  const yes = labels.find((label) => /^(yes|true)$/i.test(label));
  const no = labels.find((label) => /^(no|false)$/i.test(label));
  if (yes && no) return saysYes(asked, true) ? yes : no;
  const measuresHarm = leaning(asked[0] ?? "") < 0;
  const rank = (label: string) => {
    if (/^(none|low)$/i.test(label)) return measuresHarm ? 1 : -0.5;
    return /^(other|general)$/i.test(label) ? -0.5 : leaning(label);
  };
  return labels.toSorted((a, b) => rank(b) - rank(a))[0];
}
