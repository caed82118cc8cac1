package model

// A ListedAction is an action that a manifest declares, with the part of its verdict that a summary shows.
type ListedAction struct {
	Name      string
	Answer    Answer // to a question with no amount
	Offer     *Offer // nil unless the business has a usable endpoint for it
	Forbidden bool
	OffSite   bool
}

// ListActions returns the first limit distinct actions that the manifest declares, and whether there are more.
// It applies the same rules as Check, and omits the reason, the constraints and the fallback.
func (m *Manifest) ListActions(limit int) (actions []ListedAction, hasMore bool) {
	capacity := min(limit, len(m.Offers)+len(m.Tools))
	actions = make([]ListedAction, 0, capacity)
	listed := make([]*Offer, 0, capacity)
	var e evaluation // reused, since it escapes to the heap
	for offer := range m.allOffers {
		question := Question{Action: offer.Name}
		if offer.duplicatesAny(listed) || question.Validate() != nil {
			continue
		}
		if len(actions) == limit {
			return actions, true
		}
		e = m.newEvaluation(question)
		result := e.findStrictestResult()
		action := ListedAction{Name: offer.Name, Answer: result.answer, Forbidden: result.isForbidden, OffSite: e.isOffSite()}
		if e.isOffered() {
			action.Offer = e.offer
		}
		actions = append(actions, action)
		listed = append(listed, offer)
	}
	return actions, false
}

// duplicatesAny reports whether one of others already stands for the offer's action.
func (o *Offer) duplicatesAny(others []*Offer) bool {
	for _, other := range others {
		if o.Name == other.Name || (o.Action.key == other.Action.key && !o.isListedApart() && !other.isListedApart()) {
			return true
		}
	}
	return false
}

// isListedApart reports whether the offer is listed beside another of its action, as a cart's checkout is beside place_order.
func (o *Offer) isListedApart() bool {
	return o.IsVariant || (o.Name == "checkout" && o.Binding != nil && o.Binding.Protocol() != ProtocolMCP)
}

// An Entry is an action that a manifest declares, and the verdict on it with no amount.
type Entry struct {
	Name string
	Verdict
}

// Entries is ListActions with whole verdicts.
func (m *Manifest) Entries(limit int) (entries []Entry, hasMore bool) {
	actions, hasMore := m.ListActions(limit)
	for _, action := range actions {
		e := m.newEvaluation(Question{Action: action.Name})
		entries = append(entries, Entry{Name: action.Name, Verdict: e.buildVerdict()})
	}
	return entries, hasMore
}
