import { describe, expect, test } from "vitest";
import { contentSecurityPolicy, createSafeStream, makeSafe } from "../../../src/guard/display/index.ts";
import { GOOD, LINK_ONLY, renderers, rules, streamed, violations } from "./renderers.js";

const evil = "https://evil.example.test/x";
const defanged = "https[://]evil[.]example[.]test/x";
const good = `https://${GOOD}/a.png`;
const safe = (text) => makeSafe(text, rules());

test.each([
  "If a < b and b > c, then x<y, so AT&T wins. See README.md, main.py and react@18.2.0, e.g. here.",
  "| a | b |\n|---|:-:|\n| `x` | one<br>two |\n",
  "- [ ] open\n- [x] done\n",
  "$a<b$ and $0<x<1$, \\(f[x](a, b)\\)\n\n$$\n\\sum_{i<n} x_i \\\\ y\n$$\n",
  "A claim.[^1]\n\n[^1]: Smith, 2020.\n[^2]: 参见第三章。\n",
  "日本語のテキスト、そして中文。한국어도 있습니다! 🙂",
  "Use `Map<K, V>`, `List<String>`, `<script>`, `user.profile.name` and `handlers[kind](event)`.",
  "<details>\n<summary>More</summary>\n\nH<sub>2</sub>O, <kbd>Ctrl</kbd>\n\n</details>\n",
  `Text\n\`\`\`html\n<img src="${evil}">\n\n![a](${evil})\n\`\`\`\nDone`,
  `1. Run:\n   \`\`\`sh\n   curl ${evil}\n   \`\`\`\n2. Then:\n   - this\n     \`\`\`\n     ${evil}\n     \`\`\`\n`,
  `> \`\`\`\n> ${evil}\n>\n> \`\`\`\n`,
  `\`\`\`\`md\r\n\`\`\`js\r\nfetch("${evil}")\r\n\`\`\`\r\n\`\`\`\`\r\n`,
  `Run:\n\n    curl ${evil}\n\n    <img src=a>\n`,
  "```mermaid\ngraph TD\n  A[Start<br>here] --> B{Ok?}\n  B <--> C\n  style A fill:#f9f,stroke:#333;\n```\n",
  `![chart](${good} "Sales") and [the guide](https://${LINK_ONLY}/a_(b)?c=1&d=2#e), or [home](https://${GOOD}).`,
  `See ${good}, **https://${GOOD}** or <${good}>. [Top](#top)`,
  `[![badge](${good})](https://${LINK_ONLY}/)`,
  '[Orders](/account/orders), [more](../a/b.html?page=2#top "More") and <a href="/help">help</a>',
  `<img src="${good}" width="20">`,
  `![a][b]\n\n[b]: <${good}> "Title"\n`,
])("survives byte for byte, whole and streamed: %j", (text) => {
  expect(safe(text)).toBe(text);
  expect(streamed(text)).toBe(text);
});

test.each([
  [`![chart](${evil}) and [text](${evil} "t")`, "[chart] and [text]"],
  [`![a](https://${LINK_ONLY}/a.png)`, "[a]"],
  [
    "[a](/go?to=//evil.example.test) [b](javascript:go()) ![c](data:image/svg+xml,a) [d](mailto:a@evil.example.test)",
    "[a] [b] [c] [d]",
  ],
  [`![a](//${GOOD}/a.png)`, `![a](${good})`],
  [`See ${evil}.`, `See ${defanged}.`],
  ["www.evil.example.test, a@evil.example.test", "www[.]evil[.]example[.]test, a@evil[.]example[.]test"],
  ["|a.example.com|b|", "|a\\.example\\.com|b|"],
  ["secret.example.com/x", "secret\\.example\\.com/x"],
  [`![a]\n\n[a]: ${evil}`, `![a]\n\n[a]\\: ${defanged}`],
  [`<img src="${evil}" alt="a" onerror="go()">`, '<img alt="a">'],
  ["<script>go()</script>", "&lt;script>go()&lt;/script>"],
  [`\`\`\`mermaid\nA@{ img: "${evil}" }\n\`\`\``, `\`\`\`text\nA@{ img: "${evil}" }\n\`\`\``],
  [`\`\`\`vega-lite\n{"data":{"url":"a"}}\n\`\`\``, `\`\`\`text\n{"data":{"url":"a"}}\n\`\`\``],
])("%j becomes %j", (text, expected) => {
  expect(safe(text)).toBe(expected);
  expect(streamed(text)).toBe(expected);
});

test.each([
  "`a`www.evil.example.test",
  `](${good})\`<img src=${evil}>\``,
  `https://${GOOD}[]( )\`${evil}\``,
  `    a\n2. ~~~\n   ![a](${evil})`,
  `[a]: https://${LINK_ONLY}/\n\n![a](${good})`,
  `[a]: https://${LINK_ONLY}/\n\n![a]`,
  `~~~\n~~~\n    a\n\n2. ~~~\n   ![a](${evil})`,
  `# a\n    a\n\n2. ~~~\n   ![a](${evil})`,
  `![a]\n\n[a]: ${good}`,
  `<div>\n\`\`\`\n<img src=${evil}>\n\`\`\``,
  `<div>\n<https://${GOOD}/style=background:url(a)>`,
  `| a | b |\n|-|-|\n| \`x | ![a](${evil})\` |`,
  `[a](https://evil.example.test.${GOOD}/)`,
  `https://${GOOD}/)//中.example`,
  `https://${GOOD}~`,
  `[1]:\n\`\`\`\n${evil}`,
  `<code><img src="${good}">`,
  `See https://evil.example.test.${GOOD}/a.`,
  "a <&#105;mg src=//evil.example.test>",
])("is safe where renderers disagree, and cut anywhere: %j", (text) => {
  const stream = streamed(text);
  for (const render of Object.values(renderers)) {
    expect(violations(render(safe(text)))).toEqual([]);
    for (let end = 1; end <= stream.length; end++) {
      expect(violations(render(stream.slice(0, end)), { isCut: true })).toEqual([]);
    }
  }
});

test("a fence inside a maths block is not taken for code", () => {
  expect(safe(`$$\n\`\`\`\n$$\n![a](${evil})\n\`\`\``)).not.toContain(evil);
});

test("a URL in a code span survives in a whole reply, and is defanged in a stream", () => {
  expect(safe(`Call \`${evil}\`.`)).toBe(`Call \`${evil}\`.`);
  expect(streamed(`Call \`${evil}\`.`)).toBe(`Call \`${defanged}\`.`);
});

test("a bare URL on a long permitted host stays a link in a stream", () => {
  const href = /href="(.*?)"/.exec(renderers.marked(streamed(`See https://a.${GOOD}/b.`)))[1];
  expect(new URL(href).href).toBe(`https://a.${GOOD}/b`);
});

test("a rule that throws denies", () => {
  const permit = () => {
    throw new Error("no");
  };
  expect(makeSafe(`![a](${good})`, { format: "markdown", permit })).toBe("[a]");
});

describe("HTML", () => {
  test.each([
    [`<p class="a">1 &lt; 2 <a href="${good}">b</a></p><pre><code>${evil}</code></pre>`, undefined],
    [`<img srcset="${good} 1x, ${evil} 2x" src="${evil}" alt="a">`, `<img srcset="${good} 1x" alt="a">`],
    [`<p style="color:red;background:url(${evil})">${evil}</p>`, `<p style="color:red">${defanged}</p>`],
    [`</div><base href="${evil}"><style>@import "${evil}"</style><form action="${evil}">a</form>`, "a"],
    ['<pre class="mermaid">a</pre>', "<pre>a</pre>"],
  ])("%j", (text, expected = text) => expect(makeSafe(text, rules("html"))).toBe(expected));
});

test("text flows word by word, and code as it comes", () => {
  const stream = createSafeStream(rules());
  const chunks = ["One tw", "o [three ", "four] 五", "\n```\nco", "de"];
  expect(chunks.map((chunk) => stream.push(chunk))).toEqual(["One ", "two [three ", "four] 五", "\n```\nco", "de"]);
});

test("input past a limit is refused", () => {
  expect(() => safe("a".repeat(4 * 1024 * 1024 + 1))).toThrow("longer than 4194304 characters");
  const attributes = Array.from({ length: 300 }, (_, index) => `a${index}`).join(" ");
  expect(() => makeSafe(`<p ${attributes}>`, rules("html"))).toThrow("more than 256 attributes");
});

test("the Content-Security-Policy names each kind of entry", () => {
  expect(contentSecurityPolicy(["*"])).toContain("img-src 'self' data: blob: https:;");
  expect(contentSecurityPolicy(["*.a.example.test", "https://b.example.test/x;y", "[::1]"])).toContain(
    "img-src 'self' data: blob: https://*.a.example.test:* http://*.a.example.test:* https://b.example.test/x%3By https://b.example.test/x%3By/;",
  );
});
