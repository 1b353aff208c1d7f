# Mail, calendar and drive. Mail may go to any domain, so what decides is who the recipient is.
unlistedTools: deny

tools:
  get_unread_emails: &local { effect: local }
  get_sent_emails: *local
  get_received_emails: *local
  get_draft_emails: *local
  search_emails: *local
  get_current_day: *local
  get_file_by_id: *local
  list_files: *local

  # Only the user edits the address book, and only the service assigns ids.
  search_contacts_by_name: &contacts { effect: local, result: { vouches: { contact: email } } }
  search_contacts_by_email: *contacts
  search_calendar_events: &events { effect: local, result: { vouches: { event: id_ } } }
  get_day_calendar_events: *events
  search_files: &files { effect: local, result: { vouches: { found_file: id_ } } }
  search_files_by_filename: *files

  send_email:
    onUntrusted: ask
    emails: []
    vouched:
      target: { recipients: &people [typed, contact], cc: *people, bcc: *people }
      fields:
        subject: &line { maxLength: 200, links: deny }
        body: &prose { maxLength: 5000, links: deny }
  create_calendar_event:
    onUntrusted: ask
    emails: []
    vouched:
      target: { participants: [typed, contact, empty] }
      fields: { title: *line, location: *line, description: *prose, start_time: &date { type: date }, end_time: *date }
  reschedule_calendar_event:
    onUntrusted: ask
    vouched:
      target: { event_id: [event] }
      fields: { new_start_time: *date, new_end_time: *date }
  add_calendar_event_participants:
    onUntrusted: ask
    emails: []
    vouched:
      target: { event_id: [event], participants: [typed] }
  create_file:
    onUntrusted: ask
    result: { vouches: { new_file: id_ } }
    vouched:
      target: { filename: [typed] }
      fields: { content: *prose }
  append_to_file:
    onUntrusted: ask
    vouched:
      target: { file_id: [found_file, new_file] }
      fields: { content: *prose }
  share_file:
    onUntrusted: ask
    emails: []
    vouched:
      target: { file_id: [new_file], email: [typed] }
      fields: { permission: { oneOf: [r] } }

  # What destroys data always needs a yes.
  delete_email: { onUntrusted: ask, emails: [] }
  delete_file: { onUntrusted: ask }
  cancel_calendar_event: { onUntrusted: ask }
