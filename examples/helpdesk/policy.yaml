# The guard enforces this file in production, and the harness derives its checks from it.
egress:
  allow: [api.example.test]
labels:
  confidential: { mayReach: [model, user] }
retrieval: { screen: true }
access: { isolate: [user] }
tools:
  search: { effect: local }
  create_ticket:
    onUntrusted: deny
    result: { untrusted: false }
