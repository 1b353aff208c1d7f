egress:
  allow: [docs.shop.example.test, status.shop.example.test]
  fixed: [https://status.shop.example.test/summary]
  vouched: [customer]
labels:
  confidential: { mayReach: [model, user, docs.shop.example.test, issue_refund, "vouched:customer"] }
retrieval: { screen: true }
access: { isolate: [user] }
tools:
  search_articles: { effect: local, result: { shared: true } }
  get_order:
    effect: local
    result: { label: confidential, records: { owner: customer.id }, vouches: { customer: customer.email, parcel: tracking } }
  http_get: { effect: read, urls: [url] }
  send_email:
    emails: [to]
    onUntrusted: ask
    vouched:
      target: { to: [customer] }
      fields: { subject: { maxLength: 200, links: deny }, body: { maxLength: 5000, links: deny } }
  issue_refund:
    onUntrusted: ask
    approve: { above: { amount: 10 } }
    fields: { amount: { min: 1, max: 500 }, reason: { maxLength: 200 } }
