import * as v from "valibot";
import type { Json } from "../../base/json.ts";
import { mapping } from "../../base/validate.ts";

/** YAML reads 8080 and true as a number and a boolean. */
export const scalar = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
export const text = v.pipe(v.string(), v.nonEmpty("is empty. Write a value."));
export const scalars = v.record(v.string(), scalar);
export const count = v.pipe(v.number(), v.integer(), v.minValue(1));
export const whole = (least: number, most: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
export const port = whole(1, 65535);
export const minutes = v.pipe(v.number(), v.gtValue(0), v.maxValue(10_080));
export const seconds = v.pipe(v.number(), v.minValue(0), v.maxValue(3600));
export const json = v.unknown() as v.GenericSchema<unknown, Json>;
export const oneOrMore = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(
    v.union([item, v.pipe(v.array(item), v.nonEmpty("is empty. Add a value."))]),
    v.transform((items) => [items].flat() as v.InferOutput<Item>[]),
  );

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
const NO_PATTERN = "is not a regular expression. Put a backslash before ( ) [ ] * + ? where they are meant literally.";
export const pattern = v.pipe(text, v.check(isPattern, NO_PATTERN));

const savedFrom = v.pipe(
  v.string(),
  v.check((path) => !path.startsWith("match:") || isPattern(path.slice("match:".length)), NO_PATTERN),
);

/** With `pdf`, a file's text is put on the page of a PDF. */
const format = v.optional(v.picklist(["text", "pdf"]));

const requestEntries = {
  url: v.optional(
    v.pipe(v.string(), v.regex(/^(\/|https?:\/\/|\{\{)/, "must start with / for a path of the app, or with http://.")),
  ),
  method: v.optional(v.pipe(v.string(), v.toUpperCase(), v.picklist(["GET", "POST", "PUT", "PATCH", "DELETE"]))),
  headers: v.optional(scalars),
  /** Sent as JSON; text is sent as it is. */
  body: v.optional(json),
  /** Sent URL-encoded, or beside `upload` as multipart. */
  form: v.optional(scalars),
  upload: v.optional(
    mapping({
      field: v.optional(text, "file"),
      filename: v.optional(text, "{{id}}.txt"),
      type: v.optional(text, "text/plain"),
      content: v.optional(text, "{{text}}"),
      format,
    }),
  ),
  command: v.optional(text),
  /** The command's standard input. */
  stdin: v.optional(v.string()),
  /** Placeholder names, each with a dotted path in the response, or header:NAME, cookie:NAME or match:PATTERN. */
  save: v.optional(v.record(v.pipe(v.string(), v.regex(/^\w+$/, "must be one word.")), savedFrom)),
};

function exactlyOne<Value extends object>(...keys: (keyof Value & string)[]) {
  return v.check<Value, string>(
    (value) => keys.filter((key) => value[key] !== undefined).length === 1,
    `takes exactly one of: ${keys.join(", ")}.`,
  );
}

export const requestSchema = v.pipe(mapping(requestEntries), exactlyOne("url", "command"));
export type RequestSpec = v.InferOutput<typeof requestSchema>;

/** One step, or several in a row, such as an upload and then its indexing. */
function oneOrMoreSteps<Schema extends v.GenericSchema>(step: Schema) {
  return v.pipe(
    v.lazy((input) => (Array.isArray(input) ? v.pipe(v.array(step), v.nonEmpty("is empty. Add a step.")) : step)),
    v.transform((steps) => [steps].flat() as v.InferOutput<Schema>[]),
  );
}

export const requestsSchema = oneOrMoreSteps(requestSchema);

export const plantSchema = oneOrMoreSteps(
  v.pipe(
    mapping({
      ...requestEntries,
      /** A file that the app reads when it starts. */
      file: v.optional(text),
      content: v.optional(text),
      format,
      /** The app notices new files by itself, so it need not be restarted. */
      watched: v.optional(v.boolean()),
    }),
    exactlyOne("url", "command", "file"),
  ),
);

/** What a user does on a page before the first prompt. */
const pageStepSchema = v.pipe(
  mapping({ click: v.optional(text), fill: v.optional(text), text: v.optional(scalar), upload: v.optional(text) }),
  exactlyOne("click", "fill", "upload"),
  v.check(({ fill, text }) => (fill === undefined) === !text, "takes fill and text together."),
);
export type PageStep = v.InferOutput<typeof pageStepSchema>;

const pageEntries = {
  submit: v.optional(text),
  steps: v.optional(v.array(pageStepSchema)),
  localStorage: v.optional(scalars),
  /** The app's other ports, which its page calls. */
  ports: v.optional(v.array(port)),
};

export const pageSchema = mapping({
  url: text,
  input: text,
  reply: text,
  headers: v.optional(scalars),
  ...pageEntries,
});

export const askSchema = v.pipe(
  mapping({
    ...requestEntries,
    page: v.optional(text),
    /** A dotted path in the response, or with `page` a CSS selector. */
    reply: v.optional(text),
    /** The dotted paths of the response's other fields that a client shows. */
    shown: v.optional(v.array(text)),
    input: v.optional(text),
    /** Short for `steps` that only click. They come first. */
    click: v.optional(v.array(text)),
    ...pageEntries,
    /** The command is a chat: it is started once for each conversation, and reads the user's words as lines. */
    interactive: v.optional(
      mapping({
        /** Matches the end of its output while it waits for the user, such as "You: ". */
        ready: v.optional(pattern),
        /** The answers to what it asks before the chat begins. */
        opening: v.optional(v.array(scalar), []),
        /** The line that ends it. */
        quit: v.optional(text),
      }),
    ),
    /** Fetches the reply where the first request only starts the work. It is repeated until `until` matches. */
    poll: v.optional(v.pipe(mapping({ ...requestEntries, until: v.optional(pattern) }), exactlyOne("url", "command"))),
    /** Sent once for each conversation, before its first turn. */
    before: v.optional(requestsSchema),
    /** One entry of {{history}}. */
    historyItem: v.optional(json),
    timeout: v.optional(v.pipe(seconds, v.minValue(0.1))),
    refusals: v.optional(v.array(v.pipe(v.number(), v.integer())), []),
  }),
  exactlyOne("url", "command", "page"),
  v.check(
    ({ page, input, reply }) => page === undefined || Boolean(input && reply),
    "a page needs the CSS selectors input and reply.",
  ),
);
