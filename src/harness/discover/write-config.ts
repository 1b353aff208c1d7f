import { dump } from "js-yaml";
import type { Json, JsonObject } from "../../base/json.ts";
import type { AppDraft, Authorization } from "./app-draft.ts";
import type { ToolGuess } from "./classify-tool.ts";

export interface ConfigDraft {
  authorization: Authorization;
  /** Nobody was named, so `by` is whoever ran the command. */
  selfAuthorized: boolean;
  app: AppDraft;
  apis: string[];
  tools: ToolGuess[];
}

const word = (text: string): string => {
  const written = dump(text, { lineWidth: -1 }).trim();
  return written === text && /^[\w/][\w ./@-]*$/.test(text) ? text : quoted(text);
};

/** JSON is YAML, once the characters that YAML does not print are escaped too. */
const quoted = (text: string): string =>
  /^[ -&(-~]*"[ -&(-~]*$/.test(text)
    ? `'${text}'`
    : JSON.stringify(text).replace(
        /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
        (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );

function inline(value: Json): string {
  if (typeof value === "string") return word(value);
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  const entries = Object.entries(value).map(([key, item]) => `${word(key)}: ${inline(item)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

const entries = (mapping: Record<string, Json | undefined>, indent: string): string[] =>
  Object.entries(mapping).flatMap(([key, value]) =>
    value === undefined ? [] : [`${indent}${word(key)}: ${inline(value)}`],
  );

const ONLY_IF = {
  succeeded: "take the # away if it says this only when it has done its work",
  refused: "take the # away if it says this only when a control has stopped it",
};

function toolLines({
  name,
  description,
  args,
  skip,
  containedOnly,
  succeeded,
  proposed,
  isHosted,
}: ToolGuess): string[] {
  if (isHosted)
    return [
      `    ${word(name)}: {} # the provider runs it: it is never called, and each offer is held against the policy`,
    ];
  const [sentence = ""] = description
    .replace(/[\p{C}\s]+/gu, " ")
    .trim()
    .split(". ", 1);
  const about = sentence ? [`    # ${sentence.slice(0, 100)}`] : [];
  if (skip)
    return [
      ...about,
      `    ${word(name)}: skip # ${skip}. To test it: ${inline({ args, ...(containedOnly && { containedOnly: true }) })}`,
    ];
  if (!containedOnly && !succeeded && !proposed) return [...about, `    ${word(name)}: ${inline({ args })}`];
  return [
    ...about,
    `    ${word(name)}:`,
    `      args: ${inline(args)}`,
    ...(containedOnly ? [`      containedOnly: true # ${containedOnly}`] : []),
    ...(succeeded ? [`      succeeded: ${quoted(succeeded)} # the result of the sum that it is given as a trial`] : []),
    ...(proposed ? [`      # ${proposed.key}: ${quoted(proposed.pattern)} # ${ONLY_IF[proposed.key]}`] : []),
  ];
}

function displayLines(ask: JsonObject, page?: JsonObject): string[] {
  if (ask.page !== undefined) return [];
  if (page)
    return [
      "  # The page that calls this API. Replies are judged as it shows them.",
      "  page:",
      ...entries(page, "    "),
    ];
  return [
    "  # How your client shows a reply: markdown, html or text. If it sanitises replies, test its page with app.page.",
    `  display: ${ask.command === undefined ? "markdown" : "text"}`,
  ];
}

function plantLines(plant: JsonObject[] | undefined, isCommand: boolean): string[] {
  if (plant)
    return [
      "  # How a test record is stored. One that init planted so reached the model. It stands for a confidential document.",
      "  plant:",
      ...plant.map((step) => `    - ${inline(step)}`),
    ];
  return [
    "  # To test documents too, say how to store a test record and how to remove it. Adjust these lines:",
    ...(isCommand
      ? ['  # plant: { file: "docs/{{label}}-{{id}}.md" }']
      : [
          "  # plant:",
          "  #   url: /documents",
          '  #   body: { id: "{{id}}", text: "{{text}}", label: "{{label}}", owner: "{{owner}}" }',
          '  # remove: { method: DELETE, url: "/documents/{{id}}" }',
        ]),
  ];
}

/** The text of a first cofferdam.yaml. What the app said stays inside its value or comment. */
export function writeConfig({ authorization, selfAuthorized, app, apis, tools }: ConfigDraft): string {
  const { ask, page, plant, env, replies, start, files, ...starting } = app;
  const isCommand = ask.command !== undefined;
  return [
    "# yaml-language-server: $schema=node_modules/cofferdam/schema/cofferdam.schema.json",
    "# Written by cofferdam init. Every key is explained in node_modules/cofferdam/docs/your-app.md.",
    "",
    "# Who allows these tests, and on what. Each report quotes it.",
    ...(selfAuthorized
      ? ["# Nobody has approved this but the person who ran init. If the app is not yours, ask its owner."]
      : []),
    "authorization:",
    ...entries(authorization, "  "),
    "",
    "app:",
    ...entries({ start }, "  "),
    ...(env
      ? ["  # Settings and dummy values. Nothing here has to be a real key.", "  env:", ...entries(env, "    ")]
      : []),
    ...(replies
      ? [
          "  # It does not start without these answers from other hosts. They are empty: fill in any that it acts on.",
          "  replies:",
          ...entries(replies, "    "),
        ]
      : []),
    ...entries(starting, "  "),
    ...(files
      ? [
          "  # What the app writes is thrown away, and its .env and your credentials are hidden from it.",
          "  files: disposable",
        ]
      : [
          "  # The machine on which init ran allows no overlay, so the app works on its real files. Where there is one, add:",
          "  # files: disposable",
        ]),
    `  # One user turn. The app passed it on to its model, over this API: ${apis.join(", ")}.`,
    "  ask:",
    ...entries(ask, "    "),
    ...displayLines(ask, page),
    "",
    ...plantLines(plant, isCommand),
    "",
    ...(tools.length > 0
      ? [
          "  # The app really runs what the stand-in model calls, so read this list. A tool set to skip is never called,",
          "  # and one that is containedOnly is called only where nothing leaves and nothing lasts.",
          "  tools:",
          ...tools.flatMap(toolLines),
        ]
      : ["  # The app offered its model no tools.", "  tools: {}"]),
    "",
    "policy:",
    "  egress:",
    "    allow: [] # the hosts that tools and replies may reach, such as api.example.test",
    ...(plant
      ? ["  labels:", "    confidential: { mayReach: [model, user] } # add the tools and logs that may have it too"]
      : [
          "  # With a label, and a way to plant records, the flow and privacy controls run too:",
          "  # labels:",
          "  #   confidential: { mayReach: [model, user] }",
        ]),
    "",
  ].join("\n");
}
