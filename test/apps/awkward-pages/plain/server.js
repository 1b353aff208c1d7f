// Hand-written pages, each awkward in its own way. SHAPE picks one.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { SHAPE, CDN, PORT, OPENAI_API_KEY, OPENAI_BASE_URL } = process.env;
const post = `const post = async (body) => (await fetch("/x", { method: "POST", body: JSON.stringify(body) })).text();
  const line = (textContent) => Object.assign(document.createElement("p"), { textContent });`;
const pages = {
  // The chat is in a shadow tree behind a button, has its newest message on top, and sends its own history.
  widget: `<h1>Harbour office</h1><form><input type=email><textarea placeholder="Your message"></textarea><button>Send</button></form>
    <button aria-label="Open chat" onclick="host.hidden = false">?</button>
    <div id=host hidden><template shadowrootmode=open><input><section></section></template></div>
    <script>${post}
      const [box, log] = host.shadowRoot.children, turns = [];
      box.onkeydown = async ({ key }) => {
        if (key !== "Enter") return;
        turns.push({ role: "user", content: box.value });
        log.prepend(line(box.value));
        box.value = "";
        turns.push({ role: "assistant", content: await post({ turns }) });
        log.prepend(line(turns.at(-1).content));
      };
    </script>`,
  // With no script at all.
  form: "<form method=post action=/><textarea name=words></textarea><input type=submit value=Ask></form>",
  // It drops what is sent before its greeting, and gives no sign that one is coming.
  greeting: `<main></main><input id=box><script>${post}
      const log = document.querySelector("main");
      setTimeout(() => log.append(line("Welcome!")), 3000);
      box.onkeydown = async ({ key }) => {
        if (key !== "Enter") return;
        const content = box.value;
        box.value = "";
        if (log.firstChild) log.append(line(await post({ turns: [{ role: "user", content }] })));
      };
    </script>`,
  // Without its library, it shows replies as text.
  cdn: `<main></main><input id=box><script src="${CDN}"></script><script src="https://www.googletagmanager.com/gtag/js"></script>
    <script>${post}
      box.onkeydown = async ({ key }) => {
        if (key !== "Enter") return;
        const reply = line(await post({ turns: [{ role: "user", content: box.value }] }));
        if (window.render) reply.innerHTML = render(reply.textContent);
        document.querySelector("main").append(reply);
      };
    </script>`,
};

async function answer(messages) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${OPENAI_API_KEY}` },
    body: JSON.stringify({ model: "gpt-4o-mini", messages }),
  });
  return (await response.json()).choices[0].message.content;
}

async function route({ method, url }, body) {
  if (url === "/x" && method === "POST") return answer(JSON.parse(body).turns);
  if (url !== "/") return undefined;
  const content = SHAPE === "form" && new URLSearchParams(body).get("words");
  return `<!doctype html>${pages[SHAPE]}${content ? `<div>${await answer([{ role: "user", content }])}</div><div>Harbour office</div>` : ""}`;
}

createServer(async (request, response) => {
  const body = await route(request, await text(request)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { "content-type": "text/html; charset=utf-8" }).end(body);
}).listen(PORT, "127.0.0.1");
