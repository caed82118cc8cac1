package demo

import (
	"fmt"
	"slices"
	"strings"
)

const (
	ucpCoupon          = "TRAIL10" // takes 10% off
	ucpMaxLineQuantity = 5
	ucpSampleOrderID   = "ORDER-1001"
)

// ucpCarts is the state of the UCP shop. It keeps each cart and checkout as it was requested, and prices it for each response.
type ucpCarts struct {
	Carts     recordList[ucpCartRequest] `json:"carts"`
	Checkouts recordList[ucpCartRequest] `json:"checkouts"`
}

func newUCPCarts() *ucpCarts {
	return &ucpCarts{Carts: newRecordList[ucpCartRequest]("cart", "CART"), Checkouts: newRecordList[ucpCartRequest]("checkout", "CHECKOUT")}
}

func (c *ucpCarts) listOperations() []*operation {
	carts := ucpResource{records: &c.Carts}
	checkouts := ucpResource{records: &c.Checkouts, status: "requires_escalation"}
	return []*operation{
		newOperation("POST /api/ucp/carts", "create_cart", "Create a cart", carts.createRecord),
		newOperation("GET /api/ucp/carts/{id}", "get_cart", "Get a cart", carts.getRecord),
		newOperation("PUT /api/ucp/carts/{id}", "update_cart", "Replace a cart", carts.updateRecord),
		newOperation("POST /api/ucp/checkout-sessions", "create_checkout", "Create a checkout", checkouts.createRecord),
		newOperation("PUT /api/ucp/checkout-sessions/{id}", "update_checkout", "Replace a checkout", checkouts.updateRecord),
		newOperation("GET /api/ucp/orders/{id}", "get_order", "Get the sample order", getUCPOrder).withSecurity(schemeBearer),
	}
}

type ucpCartRequest struct {
	ID        string `json:"id,omitempty"`
	LineItems []struct {
		Item     ucpID `json:"item"`
		Quantity int   `json:"quantity"`
	} `json:"line_items"`
	ucpCartDetails
}

// ucpCartDetails are the fields that a response repeats from the request.
type ucpCartDetails struct {
	Buyer     map[string]string `json:"buyer,omitempty"`
	Discounts struct {
		Codes []string `json:"codes,omitempty"`
	} `json:"discounts,omitzero"`
	Fulfillment struct {
		Methods []struct {
			Type         string              `json:"type"`
			Destinations []map[string]string `json:"destinations,omitempty"`
		} `json:"methods,omitempty"`
	} `json:"fulfillment,omitzero"`
}

type ucpCartResponse struct {
	ucpEnvelope
	ucpCartDetails
	ID          string         `json:"id,omitempty"`
	Status      string         `json:"status,omitempty"`
	Currency    string         `json:"currency,omitempty"`
	LineItems   []ucpLine[int] `json:"line_items,omitzero"`
	Totals      []ucpTotal     `json:"totals,omitzero"`
	ContinueURL string         `json:"continue_url,omitempty"`
}

// A ucpLine's quantity is a number in a cart, and an object in an order.
type ucpLine[Quantity any] struct {
	ID       string     `json:"id"`
	Item     ucpItem    `json:"item"`
	Quantity Quantity   `json:"quantity"`
	Totals   []ucpTotal `json:"totals"`
	Status   string     `json:"status,omitempty"`
}

type ucpItem struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Price int    `json:"price"`
}

type ucpTotal struct {
	Type        string `json:"type"`
	DisplayText string `json:"display_text"`
	Amount      int    `json:"amount"`
}

func newUCPLine[Quantity any](variant ucpVariant, quantity Quantity, totalCents int) ucpLine[Quantity] {
	return ucpLine[Quantity]{
		ID: "line-" + variant.ID, Item: ucpItem{ID: variant.ID, Title: variant.Title, Price: variant.Price.Amount}, Quantity: quantity,
		Totals: []ucpTotal{{Type: "total", DisplayText: "Total", Amount: totalCents}},
	}
}

// A ucpResource serves carts or checkouts, which differ only in that a checkout has a status.
type ucpResource struct {
	records *recordList[ucpCartRequest]
	status  string
}

func (r ucpResource) createRecord(request ucpCartRequest) (ucpCartResponse, error) {
	request.ID = r.records.issueID()
	return r.priceRecord(r.records.addRecord(request)), nil
}

func (r ucpResource) getRecord(request ucpID) (ucpCartResponse, error) {
	return r.useRecord(request.ID, func(*ucpCartRequest) {}), nil
}

func (r ucpResource) updateRecord(request ucpCartRequest) (ucpCartResponse, error) {
	return r.useRecord(request.ID, func(record *ucpCartRequest) { *record = request }), nil
}

func (r ucpResource) useRecord(id string, change func(*ucpCartRequest)) ucpCartResponse {
	record, err := r.records.getRecord(id)
	if err != nil {
		return ucpCartResponse{ucpEnvelope: newUCPNotFound(err)}
	}
	change(record)
	return r.priceRecord(record)
}

// priceRecord drops the lines that are unknown or sold out, and reduces large quantities, as real shops do.
func (r ucpResource) priceRecord(record *ucpCartRequest) ucpCartResponse {
	response := ucpCartResponse{
		ucpEnvelope: newUCPEnvelope("success"), ucpCartDetails: record.ucpCartDetails, ID: record.ID, Status: r.status,
		Currency: ucpCurrency, LineItems: []ucpLine[int]{}, ContinueURL: ucpOrigin + "/pay/" + record.ID,
	}
	subtotalCents := 0
	keptLines := record.LineItems[:0:0]
	for _, line := range record.LineItems {
		variant, found := findUCPVariant(line.Item.ID)
		if !found || !variant.Availability.IsAvailable || line.Quantity < 1 {
			content := fmt.Sprintf("Item %.60q is not available.", line.Item.ID)
			response.Messages = append(response.Messages, ucpMessage{Type: "warning", Code: "item_unavailable", Content: content})
			continue
		}
		line.Quantity = min(line.Quantity, ucpMaxLineQuantity)
		keptLines = append(keptLines, line)
		lineCents := line.Quantity * variant.Price.Amount
		subtotalCents += lineCents
		response.LineItems = append(response.LineItems, newUCPLine(variant, line.Quantity, lineCents))
	}
	record.LineItems = keptLines
	response.Totals = []ucpTotal{{Type: "subtotal", DisplayText: "Subtotal", Amount: subtotalCents}}
	discountCents := 0
	if slices.ContainsFunc(record.Discounts.Codes, func(code string) bool { return strings.EqualFold(code, ucpCoupon) }) {
		discountCents = subtotalCents / 10
		response.Totals = append(response.Totals, ucpTotal{Type: "discount", DisplayText: "10% off", Amount: -discountCents})
	}
	response.Totals = append(response.Totals, ucpTotal{Type: "total", DisplayText: "Total", Amount: subtotalCents - discountCents})
	return response
}

type ucpOrderResponse struct {
	ucpEnvelope
	ID           string                    `json:"id,omitempty"`
	PermalinkURL string                    `json:"permalink_url,omitempty"`
	Currency     string                    `json:"currency,omitempty"`
	LineItems    []ucpLine[map[string]int] `json:"line_items,omitempty"`
	Totals       []ucpTotal                `json:"totals,omitempty"`
}

// getUCPOrder knows only a sample order, since the demo takes no payment and so completes no checkout.
func getUCPOrder(request ucpID) (ucpOrderResponse, error) {
	if request.ID != ucpSampleOrderID {
		return ucpOrderResponse{ucpEnvelope: newUCPNotFound(newNotFoundError("order", request.ID))}, nil
	}
	variant, _ := findUCPVariant("flask-1")
	line := newUCPLine(variant, map[string]int{"total": 1, "fulfilled": 1}, variant.Price.Amount)
	line.Status = "fulfilled"
	return ucpOrderResponse{
		ucpEnvelope: newUCPEnvelope("success"), ID: request.ID, PermalinkURL: ucpOrigin + "/orders/" + request.ID, Currency: ucpCurrency,
		LineItems: []ucpLine[map[string]int]{line}, Totals: line.Totals,
	}, nil
}
