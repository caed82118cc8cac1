package nodjson

import (
	"fmt"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// maxServices bounds automated_booking_capabilities. Each entry holds a copy of the booking transaction's terms.
const maxServices = 1000

// readServices reads automated_booking_capabilities, whose entries are both offers and policy.
// It runs after the transactions, since an entry inherits from the booking transaction.
func (r *reader) readServices(contract jsondoc.Value) error {
	r.reportMisplacedServiceRules(contract.Get(spec.KeyTransactions, "booking"), "belongs in "+spec.KeyBookingCapabilities)
	var parent model.Endpoint
	if general := model.FindBestOffer(r.Offers, model.ActionNamed("booking"), ""); general != nil {
		parent = general.Endpoint
	}
	for _, list := range r.findPolicyValues(contract, spec.KeyBookingCapabilities, model.OnActions("booking")) {
		for entry := range list.Items() {
			if len(r.Policy.Services) == maxServices {
				return fmt.Errorf("%s has more entries than the limit of %d", spec.KeyBookingCapabilities, maxServices)
			}
			if service, isValid := r.readService(entry); isValid {
				r.Policy.Services = append(r.Policy.Services, service)
				r.addServiceOffers(service, entry, &parent)
			}
		}
	}
	return nil
}

// reportMisplacedServiceRules adds an ambiguity for each restriction of a booking entry that object holds.
func (r *reader) reportMisplacedServiceRules(object jsondoc.Value, problem string) {
	if value := object.Get("can_book_directly"); value.Exists() && !value.True() {
		r.addAmbiguity(value, problem, model.OnActions("booking"))
	}
	if value := object.Get("modification_allowed"); value.Exists() && !value.True() {
		r.addAmbiguity(value, problem, model.OnActions("modify_booking"))
	}
}

func (r *reader) readService(entry jsondoc.Value) (service model.BookingService, isValid bool) {
	onBookings := model.OnActions("booking")
	serviceTypes := r.findPolicyValues(entry, "service_type", onBookings)
	if len(serviceTypes) == 0 || serviceTypes[0].Text() == "" {
		r.addUnreadableAmbiguity(entry, onBookings)
		return service, false
	}
	name := serviceTypes[0].Text()
	service = model.BookingService{Field: format.BuildFieldPath(entry), Name: name, Action: model.ActionNamed(name)}
	if !service.Action.Known() || !service.Action.Is("booking") {
		service.Action = model.NewServiceAction(name)
	}
	directValues := r.findPolicyValues(entry, "can_book_directly", onBookings)
	service.CanBookDirectly = len(directValues) == 1 && directValues[0].True()

	onModification := model.OnActions("modify_booking")
	for _, value := range r.findPolicyValues(entry, "modification_allowed", onModification) {
		service.ForbidsModification = service.ForbidsModification || isRefusal(value)
		if value.Kind() != jsondoc.Bool {
			r.addUnreadableAmbiguity(value, onModification)
		}
	}
	return service, true
}

// addServiceOffers offers one service and its follow-up endpoints. parent is the booking transaction, or the zero Endpoint.
func (r *reader) addServiceOffers(service model.BookingService, entry jsondoc.Value, parent *model.Endpoint) {
	offer := r.addOfferOf(service.Action, service.Name, entry)
	if offer == nil {
		return
	}
	if offer.IsUnusable || offer.IsDisabled {
		// The generic name would otherwise book this service through the transaction's endpoint.
		r.addAmbiguity(entry, "cannot be booked by agents", func(action *model.Action, _ *float64) bool { return action.Name == "booking" })
	}
	usesParentEndpoint := !offer.HasEndpoint() || (offer.URL == parent.URL && !offer.IsUnusable)
	if usesParentEndpoint {
		own := offer.Endpoint
		offer.Endpoint = *parent
		offer.Parameters = slices.Clone(parent.Parameters) // the service's own limits become bounds in the copy
		offer.Details = own.Details
		offer.RateLimit = own.RateLimit
	}
	inheritTerms(offer, parent)
	endpoint := offer.Endpoint
	applyOwnType(offer, entry)

	inheritTerms(r.addServiceFollowUp("cancel", service, entry.Get("cancellation_endpoint")), &endpoint)
	if !service.ForbidsModification {
		inheritTerms(r.addServiceFollowUp("modify", service, entry.Get("modification_endpoint")), &endpoint)
	}
}

// addServiceFollowUp offers cancel_booking or modify_booking, by verb.
// If an earlier endpoint has that name, this one is named for its service, as in cancel_lodging_room.
func (r *reader) addServiceFollowUp(verb string, service model.BookingService, value jsondoc.Value) *model.Offer {
	offer := r.addOffer(verb+"_booking", value)
	if offer == nil {
		return nil
	}
	first := model.FindBestOffer(r.Offers, offer.Action, "")
	variantName := verb + "_" + service.Name
	// A service named "order" must not take over cancel_order.
	isNameFree := !model.ActionNamed(variantName).Known() || model.ActionNamed(variantName) == offer.Action
	if first.URL != offer.URL && isNameFree {
		offer.Name = variantName
		offer.IsVariant = true
	}
	return offer
}

// addSharedServiceLimits gives the booking transaction each limit that all the services have, at its loosest.
// Otherwise the name "booking" would bypass their max_party_size.
func (r *reader) addSharedServiceLimits() {
	general := model.FindBestOffer(r.Offers, model.ActionNamed("booking"), "")
	if general == nil || len(r.Policy.Services) == 0 {
		return
	}
	var shared []model.Detail
	isFirstService := true
	for i := range r.Offers {
		offer := &r.Offers[i]
		if offer.Action.Family() != general.Action || !isPathPrefix(spec.KeyBookingCapabilities, offer.Field) {
			continue
		}
		if isFirstService {
			shared = offer.Details
			isFirstService = false
		}
		shared = intersectLimits(shared, offer.Details)
	}
	isOwnTerm := func(limit model.Detail) bool { return findDetail(general.Details, limit.Name) >= 0 }
	general.Details = slices.Concat(general.Details, slices.DeleteFunc(shared, isOwnTerm))
}

// intersectLimits returns the looser value of each numeric limit that both lists have.
func intersectLimits(details, otherDetails []model.Detail) []model.Detail {
	var limits []model.Detail
	for _, detail := range details {
		quantity, isMaximum := parseLimitKey(detail.Name)
		index := findDetail(otherDetails, detail.Name)
		if quantity == "" || index < 0 {
			continue
		}
		limit := parseNumber(detail.JSON)
		otherLimit := parseNumber(otherDetails[index].JSON)
		switch {
		case limit == nil || otherLimit == nil:
		case (*otherLimit > *limit) == isMaximum:
			limits = append(limits, otherDetails[index])
		default:
			limits = append(limits, detail)
		}
	}
	return limits
}
