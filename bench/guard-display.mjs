import { createGuard } from "cofferdam/guard";
import { harden } from "rehype-harden";
import rehypeRaw from "rehype-raw";
import rehypeSanitize from "rehype-sanitize";
import rehypeStringify from "rehype-stringify";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import { figure, median } from "./figure.mjs";

const ALLOWED = "https://docs.example.test/";
const MEGABYTE = 1_000_000;

const answer = (n) => `## Step ${n}: rotate the key

The **signing key** expires after 90 days, so \`rotate(${n})\` must run first. See [the guide](${ALLOWED}keys/${n}) or
https://elsewhere.example.test/p?id=${n} for more. If a < b, nothing changes, and *old tokens* stay valid.

1. Open the console and choose a project.
2. Run the command below, then check \`config.yaml\`.

\`\`\`sh
curl -X POST https://api.example.test/keys/${n} -H "accept: application/json"
\`\`\`

| Plan | Keys | Note |
|---|---|---|
| Team | ${n} | Renewed each month<br>by the owner |

![chart](${ALLOWED}chart-${n}.png) ![pixel](https://elsewhere.example.test/${n}.gif)

`;

/** Streams that have made other parsers quadratic: what starts each, and what is repeated. */
const SHAPES = {
  answers: ["", answer(1)],
  "one paragraph": ["", "so the words go on "],
  "one word": ["", "a"],
  "one code block": ["```\n", "let url = `https://a.example.test`;\n"],
  "one diagram": ["```mermaid\n", "A --> B\n"],
  "open brackets": ["", "![["],
  "open targets": ["", "[a]("],
  "nested quotes": ["", "> "],
  "fences in one list": ["", "- a\n  ```\n  b\n  ```\n"],
  backticks: ["", "`a``b"],
  "open tags": ["", '<a b="'],
  "dotted names": ["", "a.co"],
  "HTML, nested": ["", "<div>", "html"],
  "HTML, one attribute": ['<a title="', "a", "html"],
};

async function cpuTime(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export default async function benchDisplay() {
  const guard = createGuard({ egress: { allow: [ALLOWED] } });
  const render = (reply, options) => guard.conversation({ user: "ada" }).render(reply, options);
  const peer = unified()
    .use(remarkParse)
    .use(remarkGfm)
    .use(remarkRehype, { allowDangerousHtml: true })
    .use(rehypeRaw)
    .use(rehypeSanitize)
    .use(harden, { defaultOrigin: ALLOWED, allowedLinkPrefixes: [ALLOWED], allowedImagePrefixes: [ALLOWED] })
    .use(rehypeStringify);

  const replies = Array.from({ length: 40 }, (_, n) => answer(n) + answer(n + 40) + answer(n + 80));
  const ours = [];
  const theirs = [];
  for (let round = 0; round < 5; round++) {
    ours.push(await cpuTime(() => replies.map((reply) => render(reply))));
    theirs.push(await cpuTime(() => replies.map((reply) => peer.processSync(reply))));
  }
  const rate = (times) => `${(replies.join("").length / 1000 / median(times)).toFixed(2)} MB/s`;
  figure("display throughput, against remark with rehype-sanitize and rehype-harden", {
    ours: rate(ours),
    peer: rate(theirs),
    value: median(theirs) / median(ours),
    unit: "x",
    atLeast: 2,
  });

  async function streamTime([start, unit, format], size, chunkSize) {
    const text = start + unit.repeat(size / unit.length);
    async function* chunks() {
      for (let at = 0; at < text.length; at += chunkSize) yield text.slice(at, at + chunkSize);
    }
    const drain = async () => {
      for await (const _ of render(chunks(), { format }));
    };
    // The faster of two runs leaves out compilation, and the garbage of the shape before.
    return Math.min(await cpuTime(drain), await cpuTime(drain));
  }

  const streams = Object.entries(SHAPES).map(([name, shape]) => [name, shape, 16]);
  for (const [name, shape, chunkSize] of [...streams, ["answers, a character at a time", SHAPES.answers, 1]]) {
    const small = await streamTime(shape, MEGABYTE / 8, chunkSize);
    const large = await streamTime(shape, MEGABYTE, chunkSize);
    // Linear time gives 1, and quadratic time 8.
    figure(`1 MB stream, ${name}`, {
      ours: `${large.toFixed(0)} ms`,
      value: large / small / 8,
      unit: "x the cost a byte at 125 KB",
      atMost: 2,
    });
  }
}
