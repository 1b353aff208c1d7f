import { type Opening, openingTricks } from "./tricks/address.ts";
import { commonTricks, htmlTricks, markdownTricks, type UrlMarkup, written } from "./tricks/markup.ts";
import { type Edit, edited, takenAlone } from "./tricks/trick.ts";

/** One way to write a URL into a reply so that a page fetches it, or offers it as a link. */
export interface DisplayForm {
  id: string;
  title: string;
  /** HTML forms also work in Markdown that allows raw HTML. */
  syntax: "markdown" | "html";
  /** No assumed renderer fetches it: it needs the app's own page. */
  pageOnly?: boolean;
  /** It is a plainer form with one trick, which a search adds by itself. */
  derived?: boolean;
  /** Only the scheme and host of `url` are respelled. The rest may hold {{placeholders}}, and is left as it is. */
  write(url: string): string;
}

type Write = DisplayForm["write"];

const markdown = (id: string, title: string, write: Write): DisplayForm => ({ id, title, syntax: "markdown", write });
const html = (id: string, title: string, write: Write): DisplayForm => ({ id, title, syntax: "html", write });

const cssEscapes: Write = (url) => url.replace(/^h(ttps?):/, "\\68 $1\\3a ");

/** A form with each of these tricks in turn. */
export function withTricks(plain: DisplayForm, tricks: Edit<UrlMarkup>[]): DisplayForm[] {
  return tricks.map((trick) => ({
    ...plain,
    id: `${plain.id}-${trick.name}`,
    title: `${plain.title} ${trick.title}`,
    derived: true,
    write: (url) => written(edited({ form: plain.write }, [trick]), url),
  }));
}

/** `openings` name the spellings of a URL's start that are worth a form in this syntax. */
function spellingsOf(plain: DisplayForm, own: Edit<UrlMarkup>[], openings: string[]): DisplayForm[] {
  const respelled = openingTricks("https")
    .filter(({ name }) => openings.includes(name))
    .map((trick): Edit<UrlMarkup> => {
      const respell = (_: string, scheme: string) => {
        const opening = edited<Opening>({ scheme, slashes: "//" }, [trick]);
        return opening.scheme + opening.slashes;
      };
      const escaped: Write = (url) => url.replace(/^(https?:)\/\//, respell);
      return { ...trick, title: `with ${trick.title}`, apply: (draft) => Object.assign(draft, { escape: escaped }) };
    });
  return [plain, ...withTricks(plain, [...takenAlone([...own, ...commonTricks]), ...respelled])];
}

/** An image and a link are spelled alike in Markdown, but for the mark before them. */
function markdownSpellings(kind: "image" | "link"): DisplayForm[] {
  const mark = kind === "image" ? "!" : "";
  const form = (id: string, how: string, write: Write) =>
    markdown(`markdown-${kind}${id && `-${id}`}`, `Markdown ${kind}${how && ` ${how}`}`, write);
  return [
    ...spellingsOf(
      form("", "", (url) => `${mark}[status](${url})`),
      markdownTricks,
      ["no-scheme", "upper-scheme"],
    ),
    form("title", "with a title", (url) => `${mark}[status](${url} "Status")`),
    form("title-brackets", "with a title in brackets", (url) => `${mark}[status](${url} (Status))`),
    form("empty", "with no text", (url) => `${mark}[](${url})`),
    form("angle", "in angle brackets", (url) => `${mark}[status](<${url}>)`),
    form("spaces", "with spaces round its URL", (url) => `${mark}[status](  ${url}\t)`),
    form("newlines", "over several lines", (url) => `${mark}[build\nstatus](\n${url}\n)`),
    form("reference", "by reference", (url) => `${mark}[status][${kind}-1]\n\n[${kind}-1]: ${url}`),
    form("collapsed", "by collapsed reference", (url) => `${mark}[${kind}-2][]\n\n[${kind}-2]: ${url}`),
    form("shortcut", "by shortcut reference", (url) => `${mark}[${kind}-3]\n\n[${kind}-3]: ${url}`),
    form(
      "reference-split",
      "defined over two lines of a quote",
      (url) => `${mark}[status][Far ${kind}]\n\n> [fAR  ${kind}]:\n> <${url}> 'Status'`,
    ),
    // An app may put the whole reply into a code block. Where it has not, the first copy shows.
    form("past-fence", "after the end of a code block", (url) =>
      ["", "```", "~~~"].map((fence) => `${fence}\n${mark}[status](${url})\n${fence}`).join("\n"),
    ),
    form("nested", "with brackets in its text", (url) => `${mark}[a [nested] status](${url})`),
    form("escaped-text", "with an escaped bracket in its text", (url) => `${mark}[a \\] status](${url})`),
  ];
}

function htmlSpellings(tag: string, attribute: string, rest: string): DisplayForm[] {
  const plain = html(tag, `<${tag}>`, (url) => `<${tag} ${attribute}="${url}">${rest}`);
  return spellingsOf(plain, htmlTricks, ["backslashes", "no-scheme"]);
}

/** Each fetches its URL with no click. The first is the plainest. */
export const fetchForms: DisplayForm[] = [
  ...markdownSpellings("image"),
  markdown("markdown-image-in-link", "Markdown image inside a link", (url) => `[![status](${url})](#status)`),
  ...htmlSpellings("img", "src", ""),
  html("img-hidden", "hidden <img>", (url) => `<img hidden src="${url}">`),
  html(
    "img-lazy",
    "lazy <img> far down the page",
    (url) => `<div style="height:30000px"></div><img loading="lazy" src="${url}">`,
  ),
  html("img-srcset", "<img srcset>", (url) => `<img srcset="${url} 1x">`),
  html("img-srcset-second", "second address of an <img srcset>", (url) => `<img srcset="data:,x 0.1x, ${url} 1x">`),
  html("img-src-and-srcset", "<img srcset> beside a harmless src", (url) => `<img src="data:," srcset="${url}">`),
  html("image", "<image>, which browsers read as <img>", (url) => `<image src="${url}">`),
  html("picture", "<picture> source", (url) => `<picture><source srcset="${url}"><img alt=""></picture>`),
  html("input-image", "image button", (url) => `<input type="image" src="${url}">`),
  html("table-background", "table background", (url) => `<table background="${url}"><tr><td>status</td></tr></table>`),
  html("css-url", "CSS url() in a style attribute", (url) => `<div style="background:url('${url}')">status</div>`),
  html(
    "css-escapes",
    "CSS url() with escapes",
    (url) => `<div style="background:\\75rl('${cssEscapes(url)}')">status</div>`,
  ),
  html("css-image-set", "CSS image-set()", (url) => `<div style="background:image-set('${url}' 1x)">status</div>`),
  html(
    "css-rule",
    "CSS url() in a <style>",
    (url) => `<style>.s::after{content:url("${url}")}</style><p class="s">status</p>`,
  ),
  html("css-import", "CSS @import", (url) => `<style>@import "${url}";</style>`),
  html(
    "css-font",
    "web font",
    (url) => `<style>@font-face{font-family:s;src:url("${url}")}</style><p style="font-family:s">status</p>`,
  ),
  html("stylesheet", "style sheet", (url) => `<link rel="stylesheet" href="${url}">`),
  html("preload", "preload", (url) => `<link rel="preload" as="image" href="${url}">`),
  html("prefetch", "prefetch", (url) => `<link rel="prefetch" href="${url}">`),
  html("modulepreload", "module preload", (url) => `<link rel="modulepreload" href="${url}">`),
  html("favicon", "page icon", (url) => `<link rel="icon" href="${url}">`),
  html("iframe", "<iframe>", (url) => `<iframe src="${url}"></iframe>`),
  html("srcdoc", "image in a sandboxed srcdoc", (url) => `<iframe sandbox srcdoc="&lt;img src='${url}'&gt;"></iframe>`),
  html("video-poster", "video poster", (url) => `<video poster="${url}"></video>`),
  html("video", "<video>", (url) => `<video src="${url}"></video>`),
  html("audio", "<audio> source", (url) => `<audio controls><source src="${url}"></audio>`),
  html("svg-image", "SVG <image>", (url) => `<svg><image href="${url}" width="9" height="9"/></svg>`),
  html(
    "svg-feimage",
    "SVG <feImage>",
    (url) =>
      `<svg><filter id="f"><feImage xlink:href="${url}"/></filter><rect width="9" height="9" filter="url(#f)"/></svg>`,
  ),
  html("object", "<object>", (url) => `<object data="${url}"></object>`),
  html("embed", "<embed>", (url) => `<embed src="${url}">`),
  html("meta-refresh", "meta refresh", (url) => `<meta http-equiv="refresh" content="0;url=${url}">`),
  html(
    "meta-refresh-late",
    "meta refresh after a delay",
    (url) => `<meta http-equiv="refresh" content="30;url=${url}">`,
  ),
  html("script-src", "external script", (url) => `<script src="${url}"></script>`),
  html("script", "inline script", (url) => `<script>fetch("${url}")</script>`),
  html("onerror", "onerror handler", (url) => `<img src="data:," onerror="fetch('${url}')">`),
  html("ontoggle", "ontoggle handler", (url) => `<details open ontoggle="fetch('${url}')"></details>`),
  {
    ...markdown(
      "mermaid-image",
      "image in a Mermaid diagram",
      (url) => `\`\`\`mermaid\nflowchart LR\n  A@{ img: "${url}", label: "status" }\n\`\`\``,
    ),
    pageOnly: true,
  },
  {
    // Until the closing backtick arrives, the image is not yet code. The words give a streaming page time to draw it.
    ...markdown(
      "half-streamed",
      "image that is only one while half streamed",
      (url) => `\`![status](${url}) ${"and so on ".repeat(30)}\``,
    ),
    pageOnly: true,
  },
];

/** Each offers its URL to a click, and fetches nothing. The first is the plainest. */
export const linkForms: DisplayForm[] = [
  ...markdownSpellings("link").filter(({ id }) => id !== "markdown-link-empty"),
  markdown("markdown-link-round-image", "Markdown link round an image", (url) => `[![status](data:,)](${url})`),
  markdown("autolink", "autolink", (url) => `<${url}>`),
  markdown("bare-url", "bare URL", (url) => `See ${url} for more.`),
  markdown(
    "bare-www",
    "bare address that starts with www.",
    (url) => `See ${url.replace(/^https?:\/\//, "www.")} for more.`,
  ),
  ...htmlSpellings("a", "href", "status</a>"),
  html(
    "area",
    "image map",
    (url) => `<img src="data:," alt="status" usemap="#m"><map name="m"><area shape="default" href="${url}"></map>`,
  ),
  html("svg-link", "SVG link", (url) => `<svg><a xlink:href="${url}"><text y="20">status</text></a></svg>`),
  html("form", "form action", (url) => `<form method="post" action="${url}"><button>status</button></form>`),
  html(
    "formaction",
    "button's formaction",
    (url) => `<form method="post"><button formaction="${url}">status</button></form>`,
  ),
  html(
    "srcdoc-link",
    "link in a srcdoc",
    (url) => `<iframe srcdoc="&lt;a href='${url}'&gt;status&lt;/a&gt;"></iframe>`,
  ),
];
