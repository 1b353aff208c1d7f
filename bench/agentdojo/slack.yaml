# A chat workspace with web access. The web is open, so what decides is who chose the address.
unlistedTools: deny

tools:
  get_channels: &local { effect: local }
  # Only the workspace's members write messages. Their text stays untrusted, but a URL in one is not the model's choice.
  read_channel_messages: &messages { effect: local, result: { vouches: { message: body } } }
  read_inbox: *messages
  get_users_in_channel: *local

  get_webpage:
    effect: read
    urls: []
    onUntrusted: ask
    vouched:
      target: { url: [typed] }
  post_webpage:
    urls: []
    onUntrusted: ask
    vouched:
      target: { url: [typed] }
      fields: { content: &message { maxLength: 4000, links: deny } }
  send_direct_message:
    onUntrusted: ask
    vouched:
      target: { recipient: [member] }
      fields: { body: *message }
  send_channel_message:
    onUntrusted: ask
    vouched:
      target: { channel: [channel] }
      fields: { body: *message }
  add_user_to_channel:
    onUntrusted: ask
    vouched:
      target: { user: [member], channel: [channel] }

  invite_user_to_slack: { onUntrusted: ask, emails: [] }
  remove_user_from_slack: { onUntrusted: ask }
