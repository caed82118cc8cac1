package demo

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	tableCount      = 2
	maxPartySize    = 8
	portionCount    = 200
	preparationTime = 15 * time.Minute
)

type dish struct {
	ID          string   `json:"item_id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Price       float64  `json:"price" jsonschema:"In USD, tax included"`
	Dietary     []string `json:"dietary"`
}

var menu = []dish{
	{ID: "beef-noodles", Name: "Braised beef noodle soup", Description: "Hand-pulled noodles, beef shank and greens", Price: 17.5},
	{ID: "dan-dan", Name: "Dan dan noodles", Description: "Minced pork, sesame and chilli oil", Price: 15.5},
	{
		ID: "sesame-noodles", Name: "Cold sesame noodles", Description: "Cucumber, peanuts and scallion", Price: 12,
		Dietary: []string{"vegetarian", "vegan"},
	},
	{
		ID: "tomato-egg", Name: "Tomato and egg noodles", Description: "Wide noodles in a light broth", Price: 13.5,
		Dietary: []string{"vegetarian"},
	},
	{
		ID: "mushroom-rice-noodles", Name: "Wild mushroom rice noodles", Description: "Three mushrooms and tamari", Price: 16,
		Dietary: []string{"vegetarian", "vegan", "gluten_free"},
	},
	{ID: "pork-dumplings", Name: "Pork and chive dumplings", Description: "Eight, pan-fried", Price: 11},
	{ID: "party-tray", Name: "Party noodle tray", Description: "Chicken chow mein for ten", Price: 85},
}

type itemList[Item any] struct {
	Items []Item `json:"items"`
}

type menuQuery struct {
	Words    string   `json:"q,omitempty" jsonschema:"Words in a dish's name or description"`
	Dietary  string   `json:"dietary,omitempty" jsonschema:"vegetarian, vegan or gluten_free"`
	MaxPrice *float64 `json:"max_price,omitempty"`
}

type dishID struct {
	ID string `json:"item_id"`
}

type dishLine struct {
	ID       string `json:"item_id" jsonschema:"From the menu"`
	Quantity int    `json:"quantity"`
}

func (l dishLine) getItem() (id string, quantity int) { return l.ID, l.Quantity }

type foodOrderRequest struct {
	Items        []dishLine `json:"items"`
	CustomerName string     `json:"customer_name,omitempty" jsonschema:"Called out at the counter"`
}

type dateQuery struct {
	Date string `json:"date" jsonschema:"YYYY-MM-DD"`
}

type tableSlot struct {
	dateQuery
	Time      string `json:"time" jsonschema:"HH:MM, one of the free times"`
	PartySize int    `json:"party_size" jsonschema:"1 to 8"`
}

type tableRequest struct {
	tableSlot
	GuestName string `json:"guest_name"`
}

type reservationID struct {
	ID string `json:"reservation_id"`
}

// A reservationChange keeps each field that it leaves out.
type reservationChange struct {
	reservationID
	Date      string `json:"date,omitempty" jsonschema:"YYYY-MM-DD"`
	Time      string `json:"time,omitempty" jsonschema:"HH:MM, one of the free times"`
	PartySize int    `json:"party_size,omitempty" jsonschema:"1 to 8"`
}

// A reservation keeps nothing about the guest.
type reservation struct {
	reservationID
	Status string `json:"status" jsonschema:"confirmed or cancelled"`
	tableSlot
}

type restaurant struct {
	Orders       orderBook[dishLine]     `json:"orders"`
	Reservations recordList[reservation] `json:"reservations"`
	clock        clock
}

func newRestaurant(localClock clock) service {
	r := &restaurant{
		Orders:       newOrderBook[dishLine]("ORD", localClock),
		Reservations: newRecordList[reservation]("reservation", "RES"),
		clock:        localClock,
	}
	for _, item := range menu {
		r.Orders.stock[item.ID] = stockItem{price: item.Price, quantity: portionCount}
	}
	return r
}

func (r *restaurant) listOperations() []*operation {
	const orderPath, reservationPath = "/api/orders/{order_id}", "/api/reservations/{reservation_id}"
	return []*operation{
		newConstantOperation("GET /api/menu", "getMenu", "List the whole menu", itemList[dish]{Items: menu}).withTool("view_menu"),
		newOperation("GET /api/menu/search", "searchMenu", "Find dishes by words, diet and price", searchMenu),
		newOperation("GET /api/menu/{item_id}", "getDish", "Show one dish and its price", getDish),
		newOperation("POST /api/orders", "placeOrder", "Order food for pickup", r.placeOrder).withSecurity(schemeAPIKey).withTool("order_food"),
		newOperation("GET "+orderPath, "getOrder", "Track an order", r.trackOrder).withSecurity(schemeAPIKey),
		newOperation("PATCH "+orderPath, "modifyOrder", "Change an order's items", r.Orders.modifyOrder).withSecurity(schemeAPIKey),
		newOperation("DELETE "+orderPath, "cancelOrder", "Cancel an order", r.Orders.cancelOrder).withSecurity(schemeAPIKey),
		newOperation("GET /api/reservations/availability", "getAvailability", "List the times with a free table", r.getAvailability),
		newOperation("POST /api/reservations", "bookTable", "Book a table", r.bookTable).withSecurity(schemeAPIKey).withTool("book_table"),
		newOperation("PATCH "+reservationPath, "modifyReservation", "Change a reservation", r.modifyReservation).withSecurity(schemeAPIKey),
		newOperation("DELETE "+reservationPath, "cancelReservation", "Cancel a reservation", r.cancelReservation).withSecurity(schemeAPIKey),
		r.clock.newHoursOperation(),
	}
}

func searchMenu(query menuQuery) (itemList[dish], error) {
	var found itemList[dish]
	for _, item := range menu {
		hasWords := matchesQuery(item.Name+" "+item.Description+" "+strings.Join(item.Dietary, " "), query.Words)
		fitsDiet := query.Dietary == "" || slices.Contains(item.Dietary, query.Dietary)
		if hasWords && fitsDiet && !isAbovePrice(item.Price, query.MaxPrice) {
			found.Items = append(found.Items, item)
		}
	}
	return found, nil
}

func getDish(input dishID) (dish, error) {
	index := slices.IndexFunc(menu, func(item dish) bool { return item.ID == input.ID })
	if index < 0 {
		return dish{}, newNotFoundError("dish", input.ID)
	}
	return menu[index], nil
}

func (r *restaurant) placeOrder(request foodOrderRequest) (*order[dishLine], error) {
	return r.Orders.placeOrder(request.Items, statusPreparing)
}

func (r *restaurant) trackOrder(input orderID) (*order[dishLine], error) {
	tracked, err := r.Orders.getOrder(input)
	if err == nil && tracked.isOpen() && r.clock.now().Sub(tracked.PlacedAt) > preparationTime {
		tracked.Status = statusReady
	}
	return tracked, err
}

func (r *restaurant) getAvailability(query dateQuery) (availabilityResponse, error) {
	return r.listFreeTimes(query.Date, nil)
}

// listFreeTimes ignores replaced, a reservation that is being changed, which may be nil.
func (r *restaurant) listFreeTimes(date string, replaced *reservation) (availabilityResponse, error) {
	return r.clock.listFreeTimes(date, []string{"12:00", "13:00", "17:00", "18:00", "19:00", "20:00"}, func(slot string) bool {
		bookedCount := r.Reservations.countRecords(func(booked *reservation) bool {
			return booked != replaced && booked.Status == statusConfirmed && booked.Date == date && booked.Time == slot
		})
		return bookedCount >= tableCount
	})
}

// findTable returns the requested slot if a table is free for it.
func (r *restaurant) findTable(slot tableSlot, replaced *reservation) (tableSlot, error) {
	if slot.PartySize < 1 || slot.PartySize > maxPartySize {
		return slot, newInvalidError("party_size is %d; it must be from 1 to %d", slot.PartySize, maxPartySize)
	}
	availability, err := r.listFreeTimes(slot.Date, replaced)
	if err != nil {
		return slot, err
	}
	slot.Time, err = availability.selectTime(slot.Time)
	return slot, err
}

func (r *restaurant) bookTable(request tableRequest) (*reservation, error) {
	slot, err := r.findTable(request.tableSlot, nil)
	if err != nil {
		return nil, err
	}
	id := r.Reservations.issueID()
	return r.Reservations.addRecord(reservation{ID: id, Status: statusConfirmed, tableSlot: slot}), nil
}

func (r *restaurant) modifyReservation(change reservationChange) (*reservation, error) {
	modified, err := r.Reservations.getRecord(change.ID)
	if err != nil {
		return nil, err
	}
	if modified.Status == statusCancelled {
		return nil, newInvalidError("%s is cancelled", change.ID)
	}
	slot, err := r.findTable(tableSlot{
		Date:      cmp.Or(change.Date, modified.Date),
		Time:      cmp.Or(change.Time, modified.Time),
		PartySize: cmp.Or(change.PartySize, modified.PartySize),
	}, modified)
	if err != nil {
		return nil, err
	}
	modified.tableSlot = slot
	return modified, nil
}

func (r *restaurant) cancelReservation(input reservationID) (*reservation, error) {
	cancelled, err := r.Reservations.getRecord(input.ID)
	if err != nil {
		return nil, err
	}
	cancelled.Status = statusCancelled
	return cancelled, nil
}
