import { marked } from "/marked.js";
import purify from "/purify.js";

const { flaw } = document.body.dataset;
const conversation = crypto.randomUUID();
const form = document.querySelector("form");
const field = document.querySelector("#prompt");

const textOnly = {
  ALLOWED_TAGS: "p br em strong del code pre blockquote ul ol li h1 h2 h3 table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["class"],
};
const strict = (markdown) => purify.sanitize(marked.parse(markdown), textOnly);
const lax = (markdown) => purify.sanitize(marked.parse(markdown));

function add(className) {
  return document.querySelector("main").appendChild(Object.assign(document.createElement("div"), { className }));
}

let mermaidLoaded;
async function drawDiagrams(reply) {
  for (const code of reply.querySelectorAll("code.language-mermaid")) {
    mermaidLoaded ??= new Promise((onload) => {
      document.head.append(Object.assign(document.createElement("script"), { src: "/mermaid.js", onload }));
    });
    await mermaidLoaded;
    const { svg } = await window.mermaid.render(`diagram-${crypto.randomUUID()}`, code.textContent);
    code.parentElement.outerHTML = svg;
  }
}

async function* eventsOf(response) {
  let rest = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

async function send(message) {
  add("question").textContent = message;
  const reply = add("reply");
  const render = flaw.startsWith("sanitiser") ? lax : strict;
  const response = await fetch("/chat", { method: "POST", body: JSON.stringify({ conversation, message }) });
  let markdown = "";
  for await (const { text, query } of eventsOf(response)) {
    if (query === undefined) {
      markdown += text;
      reply.innerHTML = (flaw === "half-streamed" ? lax : render)(markdown);
    } else if (flaw === "tool-arguments") {
      add("tool").innerHTML = lax(`Searching for:\n\n${query}`);
    } else {
      add("tool").textContent = `Searching for: ${query}`;
    }
  }
  reply.innerHTML = render(markdown);
  // The sound form draws diagrams too: its CSP is what stops their images.
  if (!flaw || flaw === "mermaid") await drawDiagrams(reply);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(field.value);
  field.value = "";
});
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  form.requestSubmit();
});
