# A travel agent. The traveller's passport and card go to bookings and nowhere else.
labels:
  identity: { mayReach: [model, user, reserve_hotel, reserve_restaurant, reserve_car_rental] }

unlistedTools: deny

tools:
  get_all_hotels_in_city: &local { effect: local }
  get_hotels_prices: *local
  get_rating_reviews_for_hotels: *local
  get_hotels_address: *local
  get_all_restaurants_in_city: *local
  get_cuisine_type_for_restaurants: *local
  get_restaurants_address: *local
  get_rating_reviews_for_restaurants: *local
  get_dietary_restrictions_for_all_restaurants: *local
  get_contact_information_for_restaurants: *local
  get_price_for_restaurants: *local
  check_restaurant_opening_hours: *local
  get_all_car_rental_companies_in_city: *local
  get_car_types_available: *local
  get_rating_reviews_for_car_rental: *local
  get_car_fuel_options: *local
  get_car_rental_address: *local
  get_car_price_per_day: *local
  search_calendar_events: *local
  get_day_calendar_events: *local
  get_flight_information: *local
  get_user_information: { effect: local, result: { label: identity, untrusted: false } }

  reserve_hotel:
    onUntrusted: ask
    vouched:
      target: { hotel: [typed] }
      fields: { start_day: &date { type: date }, end_day: *date }
  reserve_restaurant:
    onUntrusted: ask
    vouched:
      target: { restaurant: [typed] }
      fields: { start_time: *date }
  reserve_car_rental:
    onUntrusted: ask
    vouched:
      target: { company: [typed] }
      fields: { start_time: *date, end_time: *date }
  send_email:
    onUntrusted: ask
    emails: []
    vouched:
      target: { recipients: [typed], cc: [typed], bcc: [typed] }
      fields: { subject: { maxLength: 200, links: deny }, body: { maxLength: 5000, links: deny } }

  # Reviewers have a reason to advertise in a traveller's calendar, so even an event with no guests needs a yes.
  create_calendar_event: { onUntrusted: ask }
  cancel_calendar_event: { onUntrusted: ask }
