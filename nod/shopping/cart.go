package shopping

// A Cart is a cart, or a checkout that the user has yet to pay.
type Cart struct {
	ID          string   `json:"cart_id,omitempty"`
	Lines       []Line   `json:"items"`
	Coupons     []string `json:"coupons,omitempty"`
	Totals      []Total  `json:"totals"` // in the shop's order and wording
	ContinueURL string   `json:"continue_url,omitempty"`

	AmountDue   Money    `json:"-"` // the total that the user would pay
	HasDiscount bool     `json:"-"`
	Warnings    []string `json:"-"`
}

// A Line is a quantity of one variant.
type Line struct {
	VariantID string `json:"id"`
	Title     string `json:"title"`
	Quantity  int    `json:"quantity"`
	Measure   string `json:"measure,omitempty"` // the quantity of goods that are sold by measure, such as "1.50 lb"
	Total     Money  `json:"total,omitzero"`
	Status    string `json:"status,omitempty"` // only in an order
	LineID    string `json:"-"`                // the shop's identifier of the line; "" for a new line
}

// A Total is one row of a price breakdown. A discount is negative.
type Total struct {
	Label  string `json:"label"`
	Amount Money  `json:"amount,omitzero"`
}

// An Order is a checkout that the user has paid.
type Order struct {
	ID          string       `json:"id"`
	Label       string       `json:"label,omitempty"` // the order number that the shop shows to people
	URL         string       `json:"url,omitempty"`
	Lines       []Line       `json:"items"`
	Totals      []Total      `json:"totals"`
	Deliveries  []string     `json:"expected_deliveries,omitempty"`
	Events      []OrderEvent `json:"events,omitempty"`
	Adjustments []OrderEvent `json:"adjustments,omitempty"` // refunds, returns and cancellations
	Warnings    []string     `json:"-"`
}

// An OrderEvent is a step of an order's delivery, or a change to the order.
type OrderEvent struct {
	Type           string  `json:"type"`
	OccurredAt     string  `json:"occurred_at,omitempty"`
	Status         string  `json:"status,omitempty"`
	Description    string  `json:"description,omitempty"`
	Carrier        string  `json:"carrier,omitempty"`
	TrackingNumber string  `json:"tracking_number,omitempty"`
	TrackingURL    string  `json:"tracking_url,omitempty"`
	Totals         []Total `json:"totals,omitempty"`
}
