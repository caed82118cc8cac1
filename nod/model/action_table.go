package model

// An actionRow defines one action and its aliases.
type actionRow struct {
	name     string
	effect   Effect
	generic  string   // the action whose endpoint can serve this one
	industry Industry // the industries in which it can
	aliases  string   // separated by spaces
}

// actionTable is the one list of actions. Names match whole, never by substring.
// A generic action precedes its specific forms.
var actionTable = []actionRow{
	{name: "place_order", effect: EffectPayment,
		aliases: "purchase purchases buy order create_order submit_order make_purchase automated_purchases " +
			"automated_purchase buy_product buy_products buy_item purchase_item purchase_product order_product " +
			"order_products order_online checkout cart_checkout checkout_cart"},
	{name: "order_food", effect: EffectPayment, generic: "place_order", industry: Food,
		aliases: "food_order order_meal order_takeout order_takeaway food_ordering"},
	{name: "subscribe", effect: EffectPayment,
		aliases: "subscription subscriptions create_subscription start_subscription subscription_signup"},
	{name: "place_bid", effect: EffectPayment, aliases: "bid auction"},
	{name: "donate", effect: EffectPayment, aliases: "donation make_donation"},
	{name: "custom", effect: EffectPayment, aliases: "custom_transaction"},

	{name: "booking", effect: EffectWrite,
		aliases: "book bookings reserve reservation reservations make_reservation make_booking create_booking " +
			"create_reservation"},
	{name: "book_table", effect: EffectWrite, generic: "booking", industry: Food,
		aliases: "reserve_table table_reservation table_booking restaurant_reservation"},
	{name: "book_room", effect: EffectWrite, generic: "booking", industry: Lodging,
		aliases: "reserve_room room_reservation room_booking lodging_room book_hotel book_stay"},
	{name: "book_appointment", effect: EffectWrite, generic: "booking", industry: otherIndustry,
		aliases: "appointment schedule_appointment make_appointment appointment_booking appointment_scheduling consultation " +
			"book_consultation schedule_consultation consultation_scheduling"},
	{name: "book_ticket", effect: EffectWrite, generic: "booking", aliases: "event_ticket"},
	{name: "book_vehicle", effect: EffectWrite, generic: "booking", aliases: "rental_vehicle rent_vehicle rent_car"},
	{name: "book_class", effect: EffectWrite, generic: "booking", aliases: "class_session"},
	{name: "book_service_call", effect: EffectWrite, generic: "booking", aliases: "service_call"},
	{name: "cancel_booking", effect: EffectWrite, aliases: "cancel_reservation cancel_appointment cancel_consultation"},
	{name: "modify_booking", effect: EffectWrite,
		aliases: "modify_reservation modify_appointment change_booking change_reservation reschedule reschedule_appointment " +
			"modification_request"},

	{name: "request_quote", effect: EffectWrite, aliases: "quote quotes get_quote quote_request engagement_request"},
	{name: "accept_quote", effect: EffectWrite},
	{name: "modify_order", effect: EffectWrite, aliases: "change_order update_order edit_order"},
	{name: "cancel_order", effect: EffectWrite},
	{name: "start_return", effect: EffectWrite,
		aliases: "return returns return_item return_order initiate_return return_initiation request_return"},
	{name: "request_refund", effect: EffectWrite, aliases: "refund"},
	{name: "initiate_dispute", effect: EffectWrite, aliases: "dispute"},
	{name: "unsubscribe", effect: EffectWrite, aliases: "cancel_subscription"},
	{name: "modify_subscription", effect: EffectWrite, aliases: "change_subscription change_plan"},
	{name: "create_account", effect: EffectWrite, aliases: "sign_up register account_creation"},
	{name: "update_account", effect: EffectWrite, aliases: "modify_account change_account"},
	{name: "update_payment_method", effect: EffectWrite, aliases: "change_payment_method"},
	{name: "sign_terms", effect: EffectWrite, aliases: "accept_terms"},
	{name: "sign_contract", effect: EffectWrite},
	{name: "share_pii", effect: EffectWrite},
	{name: "share_payment_credentials", effect: EffectWrite},
	{name: "add_to_cart", effect: EffectWrite, aliases: "cart_add cart_add_item"},
	{name: "update_cart", effect: EffectWrite, aliases: "cart_update cart_update_item"},
	{name: "remove_from_cart", effect: EffectWrite, aliases: "cart_remove cart_remove_item"},
	{name: "register_webhook", effect: EffectWrite, aliases: "webhooks webhook"},

	{name: "search", aliases: "search_products product_search search_catalog search_services find_products"},
	{name: "search_menu", generic: "search", industry: Food, aliases: "menu_search"},
	{name: "view_catalog", aliases: "catalog catalogue get_catalog browse_catalog browse_products list_products list_services"},
	{name: "view_menu", generic: "view_catalog", aliases: "menu get_menu browse_menu menu_browse"},
	{name: "check_availability",
		aliases: "availability availability_check get_availability reservation_check appointment_availability " +
			"attorney_availability"},
	{name: "find_provider",
		aliases: "providers provider_search find_providers search_providers find_doctor attorney_search find_attorney"},
	{name: "get_pricing", aliases: "pricing price prices get_price get_prices check_price check_pricing view_pricing rate_quote"},
	{name: "check_inventory", aliases: "inventory inventory_check get_inventory check_stock stock"},
	{name: "get_hours", aliases: "hours opening_hours check_hours business_hours"},
	{name: "get_reviews", aliases: "reviews read_reviews"},
	{name: "get_faq", aliases: "faq faq_query"},
	{name: "check_status",
		aliases: "order_status reservation_status appointment_status booking_status consultation_status order_tracking " +
			"track_order check_order_status"},
	{name: "contact_support", aliases: "contact support get_support customer_support"},
	{name: "get_docs", aliases: "docs documentation api_docs get_documentation openapi"},
	{name: "view_cart", aliases: "cart get_cart cart_view cart_get"},
	{name: "view_plans", aliases: "plans list_plans get_plans"},
	{name: "get_shipping_methods", aliases: "shipping_methods"},
	{name: "estimate_shipping", aliases: "shipping_estimate shipping_estimates get_shipping_estimate"},
	{name: "validate_coupon", aliases: "coupon coupons coupon_validation check_coupon"},
	{name: "get_promotions", aliases: "promotions"},
	{name: "get_feed", aliases: "feed feeds"},

	// Reads that the protocol's examples list as tools of a business's MCP server.
	{name: "get_product", aliases: "product_details get_product_details"},
	{name: "room_details"},
	{name: "amenity_info"},
	{name: "local_recommendations"},
	{name: "size_recommendation"},
	{name: "dietary_filter"},
	{name: "service_lookup", aliases: "service_info"},
	{name: "practice_area_lookup"},
	{name: "plan_comparison"},
	{name: "feature_lookup"},
	{name: "integration_check"},
	{name: "usage_estimate"},
	{name: "account_status"},
	{name: "daily_specials"},
	{name: "general_inquiry"},
	{name: "billing_inquiry"},
	{name: "menu_inquiry"},
	{name: "dietary_inquiry"},
	{name: "insurance_inquiry"},
	{name: "concierge_inquiry"},
	{name: "practice_area_inquiry"},
}
