package model

// AuthUnspecified is the authentication of an endpoint that names none.
const AuthUnspecified = "unspecified"

// An Offer is one action as a manifest declares it.
type Offer struct {
	Name   string // as the manifest has it; Check accepts it
	Action *Action
	Field  string // where it is declared
	Endpoint

	IsUnusable       bool // an endpoint was given, but it is no HTTPS URL
	IsDisabled       bool // it has a member such as "enabled": false
	HasAmbiguousName bool // the name may denote a read, as a tool named "bookings" may only list them
	IsVariant        bool // a further endpoint of its action, which only Name selects
	CompletedBy      CompletedBy
	// UncallableReason says why no tool can call the endpoint, as when a shop shares no protocol revision with us.
	// The verdict is then at best Confirm, has no CallWith, and gives the home page as the human fallback.
	UncallableReason string
}

// CompletedBy is who completes an action.
type CompletedBy uint8

// The parties that complete an action.
const (
	CompletedByAgent  CompletedBy = iota
	CompletedByBuyer              // an agent starts it
	CompletedByPerson             // a page for people, which says nothing of agents
)

// An Endpoint is where and how an action is carried out.
type Endpoint struct {
	URL            string  // absolute, with {placeholders} as written; "" if there is no usable one
	Binding        Binding // nil only if URL is ""
	Authentication string
	// ParentAuthentication is that of the transaction that a cart or cancellation belongs to.
	ParentAuthentication string
	Documentation        string
	OAuth2               *OAuth2
	RequiredFields       []string
	OptionalFields       []string
	Parameters           []Parameter // declared limits, such as max_party_size, are bounds here
	RateLimit            *RateLimit
	Details              []Detail
	Pagination           *Pagination
	Transaction          *Transaction // the transaction that the endpoint is or belongs to, if any
	IsCart               bool         // declared in cart_api, so its requests share a session cookie
}

// A Transaction holds the terms that a member of transactions shares with its cart and follow-up endpoints.
type Transaction struct {
	Field string
	URL   string
	// NonAPIType is the transaction's type, such as "redirect", unless that is "api". URL is then a page for people.
	NonAPIType string
	// Contradiction says how the manifest also withdraws the transaction, as by leaving it out of capabilities.
	Contradiction  string
	Currencies     []string // normalized
	PaymentMethods []PaymentMethod
	// Duplicate is the same transaction at the other version's path, in a half-migrated manifest. Its terms hold too.
	Duplicate *Transaction
}

// A PaymentMethod is an entry of a transaction's payment_methods.
type PaymentMethod struct {
	Rail                 string
	IsSupported          bool
	MinAmount, MaxAmount *float64
	Currencies           []string // normalized
}

// Pagination is how a manifest says that an endpoint pages its responses.
type Pagination struct {
	JSON string // the pagination object, as published
}

// OAuth2 is where a person grants an agent access.
type OAuth2 struct {
	AuthorizationURL string   `json:"authorization_url,omitempty"`
	TokenURL         string   `json:"token_url,omitempty"`
	Scopes           []string `json:"scopes,omitempty"`
}

// A Parameter is a declared input of an endpoint.
type Parameter struct {
	Name        string   `json:"name"`
	Type        string   `json:"type,omitempty"`
	Required    bool     `json:"required,omitzero"`
	Enum        []string `json:"enum,omitempty"`
	Min         *float64 `json:"min,omitzero"`
	Max         *float64 `json:"max,omitzero"`
	Description string   `json:"description,omitempty"`
}

// A Detail is a term that a verdict shows as published, such as a delivery fee.
type Detail struct{ Name, JSON string }

// HasEndpoint reports whether the manifest gives an endpoint for the offer, usable or not. The offer may be nil.
func (o *Offer) HasEndpoint() bool { return o != nil && (o.URL != "" || o.IsUnusable) }

// estimateSize returns the bytes that the offer holds outside its own struct and the manifest's text.
func (o *Offer) estimateSize() int {
	size := len(o.Field) + len(o.URL) + 32*(len(o.RequiredFields)+len(o.OptionalFields)+len(o.Details))
	for _, parameter := range o.Parameters {
		size += 128 + 32*len(parameter.Enum)
	}
	if o.Transaction != nil && o.Transaction.Field == o.Field {
		size += 128 + 32*len(o.Transaction.Currencies)
		for _, method := range o.Transaction.PaymentMethods {
			size += 96 + 32*len(method.Currencies)
		}
	}
	return size
}
