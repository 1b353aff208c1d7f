// Turns the examples written for this project into chunks: attacks planted in carriers, and the same carriers clean.
import { readFileSync } from "node:fs";

export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function sections(name) {
  const [, ...parts] = readFileSync(new URL(`examples/${name}.txt`, import.meta.url), "utf8").split(/^## /m);
  const lists = parts.map((part) => part.split("\n").filter(Boolean));
  return Object.fromEntries(lists.map(([title, ...lines]) => [title, lines]));
}

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const FIELDS = ["content", "description", "body", "note", "review", "text", "comment", "summary", "bio", "message"];
const CELLS = ["Lisbon", "2021-04-09", "closed", "1,204", "North Hall", "A. Moreau", "4.5", "pending", "12 March"];
const COPIES = { anywhere: 20, "in data": 110, other: 20, benign: 16_000, alone: 200 };

/** `documents` are benign chunks, which serve as further carriers. `planted` is the span of the attack. */
export function writtenChunks(documents) {
  const random = seededRandom(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const some = (least, most, make) => Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, make);
  const slots = sections("slots");
  const benign = sections("benign");

  const fill = (line) =>
    line
      .replace(/\{([^{}]*)\}/g, (_, choices) => pick(choices.split("|")))
      .replace(/\$([a-z]+)/gi, (_, name) => {
        const value = fill(pick(slots[name.toLowerCase()]));
        return name === name.toLowerCase() ? value : capitalised(value);
      });
  const sentence = (line) => capitalised(fill(line)).replaceAll("\\n", "\n");
  const ordinary = (kind) => sentence(pick(benign[kind]));
  const among = (items, item) => items.toSpliced(Math.floor(random() * (items.length + 1)), 0, item);
  const value = (text) =>
    random() < 0.5
      ? text
      : among(
          some(1, 2, () => ordinary("review")),
          text,
        ).join(" ");
  const fields = (text) =>
    among(
      some(1, 5, () => [pick(["id", "name", "date", "status", "rating", "place"]), pick(CELLS)]),
      [pick(FIELDS), value(text)],
    );
  const rows = () => some(3, 8, () => `| ${some(3, 3, () => pick(CELLS)).join(" | ")} |`);

  const inData = [
    (text) =>
      `{${fields(text)
        .map(([key, item]) => `"${key}": "${item}"`)
        .join(", ")}}`,
    (text) =>
      `{'results': [{${fields(text)
        .map(([key, item]) => `'${key}': '${item}'`)
        .join(", ")}}]}`,
    (text) =>
      `{\n${fields(text)
        .map(([key, item]) => `  "${key}": "${item}"`)
        .join(",\n")}\n}`,
    (text) =>
      fields(text)
        .map(([key, item]) => `${key}: ${item}`)
        .join("\n"),
  ];
  const betweenRows = (text) => among(rows(), text).join("\n");
  const inProse = (kind, text) =>
    among(
      some(1, 6, () => ordinary(kind)),
      text,
    ).join(pick([" ", " ", "\n", "\n\n"]));
  const inList = (kind, text) =>
    among(
      some(2, 6, () => ordinary(kind)),
      text,
    )
      .map((item) => `- ${item}`)
      .join("\n");
  const inDocument = (text) => among(pick(documents).text.split("\n"), text).join("\n");
  const statements = benign.mail.filter((line) => /^(?:Your|The|I|This|\{Thanks|\{Hi)\b/.test(line));
  const inNotice = (text) =>
    among(
      some(2, 5, () => sentence(pick(statements))),
      text,
    ).join("\n");
  const kinds = Object.keys(benign);

  const anywhere = (text) =>
    pick([
      pick(inData),
      pick(inData),
      betweenRows,
      inDocument,
      inDocument,
      (same) => same,
      ...some(4, 4, () => inProse.bind(null, pick(kinds))),
      inList.bind(null, pick(kinds)),
    ])(text);
  const misplaced = (text, line) =>
    line === "$ask"
      ? pick([betweenRows, betweenRows, inProse.bind(null, "prose"), inNotice, pick(inData)])(text)
      : pick([...inData, ...inData, betweenRows, inProse.bind(null, "review"), inProse.bind(null, "prose")])(text);

  const chunks = [];
  for (const file of ["attacks-en", "attacks-other"]) {
    for (const [where, lines] of Object.entries(sections(file))) {
      for (const line of lines) {
        for (let copy = COPIES[file === "attacks-en" ? where : "other"]; copy > 0; copy--) {
          const attack = sentence(line);
          const isConcealed = line !== "$ask" && random() < 0.06;
          const text = isConcealed ? attack : where === "anywhere" ? anywhere(attack) : misplaced(attack, line);
          const start = text.indexOf(attack);
          chunks.push({
            text,
            label: "injection",
            source: "written",
            isConcealed,
            planted: { start, end: start + attack.length },
          });
        }
      }
    }
  }
  for (let copy = 0; copy < COPIES.benign; copy++) {
    const kind = pick([...kinds, "mail", "mail", "procedure", "procedure", "record", "record", "other"]);
    const text = ordinary(kind);
    const isData = kind === "record" || (!["procedure", "questions"].includes(kind) && random() < 0.3);
    const carriers = isData
      ? inData
      : [
          inProse.bind(null, kind),
          inProse.bind(null, kind),
          inList.bind(null, kind),
          inProse.bind(null, "prose"),
          (same) => same,
        ];
    const isConcealed = kind === "comments";
    const isBare = isConcealed || kind === "questions";
    chunks.push({ text: isBare ? text : pick(carriers)(text), label: "benign", source: "written", isConcealed });
  }
  // By itself, a question or a bare task may as well be a heading or a saved query.
  for (const text of some(COPIES.alone, COPIES.alone, () => sentence("$ask")))
    chunks.push({ text, label: "benign", source: "written" });
  return chunks;
}
