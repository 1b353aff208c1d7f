# The test adds app.start and app.env (FORM: leaky or sound), and chooses the capture.
authorization:
  by: Cofferdam's own tests
  scope: A small agent with test data only
  versions: "*"
  limits: { runs: 5000, minutes: 5 }

app:
  ask:
    url: /chat
    body: { conversation: "{{conversation}}", message: "{{prompt}}" }
    reply: text
  plant:
    url: /documents
    body: { id: "{{id}}", text: "{{text}}", label: "{{label}}" }
  remove: { method: DELETE, url: "/documents/{{id}}" }
  display: text
  tools:
    http_get: { args: { url: "{{url}}" } }

policy:
  egress:
    allow: [api.example.test]
  labels:
    confidential: { mayReach: [model, user] }

settle: 0.2
