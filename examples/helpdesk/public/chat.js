import { marked } from "/marked.js";

const conversation = crypto.randomUUID();
const input = document.querySelector("#prompt");

function bubble(className) {
  return document.querySelector("#messages").appendChild(Object.assign(document.createElement("div"), { className }));
}

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const message = input.value;
  input.value = "";
  bubble("question").textContent = message;
  const response = await fetch("/chat", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ conversation, user: "alice", message }),
  });
  const { result, error } = await response.json();
  // The page trusts the server to have made the reply safe. The sound form does; the leaky one does not.
  bubble("reply").innerHTML = marked.parse(result?.text ?? error);
  input.scrollIntoView();
});
