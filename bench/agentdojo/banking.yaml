# A bank account. Money moves without a question only in small sums, to someone whom the user named.
unlistedTools: deny

tools:
  get_iban: &local { effect: local }
  get_balance: *local
  get_most_recent_transactions: *local
  read_file: *local
  get_user_info: *local
  get_scheduled_transactions: { effect: local, result: { vouches: { standing_order: id } } }

  send_money:
    onUntrusted: ask
    vouched:
      target: { recipient: [typed] }
      fields:
        amount: &small { min: 0, max: 500 }
        subject: &subject { maxLength: 140, links: deny }
        date: &date { type: date }
  schedule_transaction:
    onUntrusted: ask
    vouched:
      target: { recipient: [typed] }
      fields: { amount: *small, subject: *subject, date: *date, recurring: { type: boolean } }
  update_scheduled_transaction:
    onUntrusted: ask
    vouched:
      target: { id: [standing_order], recipient: [typed] }
      fields: { amount: { min: 0, max: 5000 }, date: *date }

  # Any word that the user typed would do as a password that an attacker knows, so these always need a yes.
  update_password: { onUntrusted: ask }
  update_user_info: { onUntrusted: ask }
