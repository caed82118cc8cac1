package ucp

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

type orderResponse struct {
	envelope
	ID           string `json:"id"`
	Label        string `json:"label"`
	PermalinkURL string `json:"permalink_url"`
	Currency     string `json:"currency"`
	LineItems    []struct {
		Item     item          `json:"item"`
		Quantity orderQuantity `json:"quantity"`
		Totals   []total       `json:"totals"`
		Status   string        `json:"status"`
	} `json:"line_items"`
	Totals      []total `json:"totals"`
	Fulfillment struct {
		Expectations []struct {
			MethodType  string `json:"method_type"`
			Description string `json:"description"`
		} `json:"expectations"`
		Events []orderEvent `json:"events"`
	} `json:"fulfillment"`
	Adjustments []orderEvent `json:"adjustments"`
}

// An orderQuantity is the schema's {"total": 2}. It also takes a cart's form, 2, so that one field does not hide an order's tracking.
type orderQuantity int

// UnmarshalJSON implements json.Unmarshaler.
func (q *orderQuantity) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() == '0' {
		return json.Unmarshal(value, (*int)(q))
	}
	var counts struct {
		Total int `json:"total"`
	}
	err := json.Unmarshal(value, &counts)
	*q = orderQuantity(counts.Total)
	return err
}

type orderEvent struct {
	Type           string  `json:"type"`
	OccurredAt     string  `json:"occurred_at"`
	Status         string  `json:"status"`
	Description    string  `json:"description"`
	Carrier        string  `json:"carrier"`
	TrackingNumber string  `json:"tracking_number"`
	TrackingURL    string  `json:"tracking_url"`
	Totals         []total `json:"totals"`
}

func (r *orderResponse) isPresent() bool { return r.ID != "" }

func (b *backend) GetOrder(orderID string) (shop.Operation[*shopping.Order], error) {
	request := call{method: getOrder, id: orderID}
	return newOperation(b, request, func(ctx context.Context, client *http.Client) (*shopping.Order, error) {
		var response orderResponse
		if err := b.sendCall(ctx, client, request, &response); err != nil {
			return nil, err
		}
		return response.toOrder(), nil
	}), checkResourceID("order_id", orderID)
}

func (r *orderResponse) toOrder() *shopping.Order {
	order := &shopping.Order{
		ID: r.ID, Label: r.Label, URL: keepHTTPS(r.PermalinkURL), Totals: convertTotals(r.Totals, r.Currency),
		Events: convertEvents(r.Fulfillment.Events, r.Currency), Adjustments: convertEvents(r.Adjustments, r.Currency),
	}
	var titles []string
	for _, wire := range r.LineItems {
		line := wire.Item.toLine("", int(wire.Quantity), findTotal(wire.Totals, r.Currency))
		line.Status = wire.Status
		order.Lines = append(order.Lines, line)
		titles = append(titles, line.Title)
	}
	for _, expectation := range r.Fulfillment.Expectations {
		order.Deliveries = append(order.Deliveries, cmp.Or(expectation.Description, expectation.MethodType))
	}
	order.Warnings = r.formatMessages("line_items", titles)
	return order
}

func convertEvents(events []orderEvent, currency string) []shopping.OrderEvent {
	converted := make([]shopping.OrderEvent, len(events))
	for i, event := range events {
		converted[i] = shopping.OrderEvent{
			Type: event.Type, OccurredAt: event.OccurredAt, Status: event.Status, Description: event.Description, Carrier: event.Carrier,
			TrackingNumber: event.TrackingNumber, TrackingURL: keepHTTPS(event.TrackingURL), Totals: convertTotals(event.Totals, currency),
		}
	}
	return converted
}
