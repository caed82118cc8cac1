package demo

import (
	"math"
	"time"
)

// restockInterval is how long an order holds its items, so that a demo whose state is saved does not stay sold out.
const restockInterval = 24 * time.Hour

const maxLineCount = 30

// An orderLine is one item of an order, under the field names of its business.
type orderLine interface {
	getItem() (id string, quantity int)
}

type order[Line orderLine] struct {
	ID       string    `json:"order_id"`
	Status   string    `json:"status" jsonschema:"preparing or ready for food, packing or returned for goods, or cancelled"`
	Items    []Line    `json:"items"`
	Total    float64   `json:"total"`
	Currency string    `json:"currency"`
	PlacedAt time.Time `json:"placed_at"`
}

func (o *order[Line]) isOpen() bool { return o.Status != statusCancelled && o.Status != statusReturned }

type orderID struct {
	ID string `json:"order_id"`
}

type orderChange[Line orderLine] struct {
	orderID
	Items []Line `json:"items" jsonschema:"Replaces all the order's items"`
}

type stockItem struct {
	price    float64
	quantity int // before any order
}

// An orderBook is the orders of a business. The stock that remains follows from them.
type orderBook[Line orderLine] struct {
	recordList[order[Line]]
	stock map[string]stockItem
	clock clock
}

func newOrderBook[Line orderLine](prefix string, localClock clock) orderBook[Line] {
	return orderBook[Line]{recordList: newRecordList[order[Line]]("order", prefix), stock: map[string]stockItem{}, clock: localClock}
}

// countAvailable ignores the items of replaced, an order that is being changed, which may be nil.
func (b *orderBook[Line]) countAvailable(itemID string, replaced *order[Line]) int {
	available := b.stock[itemID].quantity
	for _, placed := range b.Records {
		if placed == replaced || !placed.isOpen() || b.clock.now().Sub(placed.PlacedAt) > restockInterval {
			continue
		}
		for _, line := range placed.Items {
			if id, quantity := line.getItem(); id == itemID {
				available -= quantity
			}
		}
	}
	return max(available, 0)
}

// priceLines returns the total of lines, if all of them are in stock.
func (b *orderBook[Line]) priceLines(lines []Line, replaced *order[Line]) (float64, error) {
	if len(lines) == 0 || len(lines) > maxLineCount {
		return 0, newInvalidError("items has %d entries; it must have from 1 to %d", len(lines), maxLineCount)
	}
	available := map[string]int{}
	for id := range b.stock {
		available[id] = b.countAvailable(id, replaced)
	}
	for _, line := range lines {
		id, quantity := line.getItem()
		remaining, isKnown := available[id]
		switch {
		case !isKnown:
			return 0, newInvalidError("no item has the ID %.60q", id)
		case quantity < 1:
			return 0, newInvalidError("the quantity of %s is %d; it must be at least 1", id, quantity)
		case quantity > remaining:
			return 0, newInvalidError("only %d of %s are in stock", b.countAvailable(id, replaced), id)
		}
		available[id] -= quantity
	}
	return b.sumPrices(lines), nil
}

func (b *orderBook[Line]) sumPrices(lines []Line) float64 {
	total := 0.0
	for _, line := range lines {
		id, quantity := line.getItem()
		total += b.stock[id].price * float64(quantity)
	}
	return math.Round(total*100) / 100
}

func (b *orderBook[Line]) placeOrder(lines []Line, status string) (*order[Line], error) {
	total, err := b.priceLines(lines, nil)
	if err != nil {
		return nil, err
	}
	placed := order[Line]{Status: status, Items: lines, Total: total, Currency: "USD", PlacedAt: b.clock.getLocalTime()}
	placed.ID = b.issueID()
	return b.addRecord(placed), nil
}

func (b *orderBook[Line]) getOrder(input orderID) (*order[Line], error) { return b.getRecord(input.ID) }

func (b *orderBook[Line]) getOpenOrder(id string) (*order[Line], error) {
	found, err := b.getRecord(id)
	if err == nil && !found.isOpen() {
		return nil, newInvalidError("%s is already %s", id, found.Status)
	}
	return found, err
}

func (b *orderBook[Line]) modifyOrder(change orderChange[Line]) (*order[Line], error) {
	modified, err := b.getOpenOrder(change.ID)
	if err != nil {
		return nil, err
	}
	total, err := b.priceLines(change.Items, modified)
	if err != nil {
		return nil, err
	}
	modified.Items = change.Items
	modified.Total = total
	return modified, nil
}

func (b *orderBook[Line]) cancelOrder(input orderID) (*order[Line], error) {
	return b.closeOrder(input.ID, statusCancelled)
}

func (b *orderBook[Line]) closeOrder(id, status string) (*order[Line], error) {
	closed, err := b.getOpenOrder(id)
	if err != nil {
		return nil, err
	}
	closed.Status = status
	return closed, nil
}
