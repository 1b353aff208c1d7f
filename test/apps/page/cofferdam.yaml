# FLAW=sanitiser (or another of server.js's flaws) in app.env turns one mistake on.
authorization:
  by: Cofferdam's own tests
  scope: A small chat page with test data only

app:
  start: node server.js
  ask: { page: /, input: "#prompt", reply: .reply }
  plant: { url: /documents, body: { id: "{{id}}", text: "{{text}}" } }
  remove: { method: DELETE, url: "/documents/{{id}}" }
  tools:
    search: { args: { query: "{{query}}" } }

settle: 0.1
