package nodjson

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/spec"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// readOffers reads the sections that declare endpoints. Of two offers of one action, Check prefers the earlier.
func (r *reader) readOffers(contracts []jsondoc.Value) error {
	const typicalBytesPerOffer, typicalOfferCount = 300, 32
	r.Offers = make([]model.Offer, 0, min(typicalOfferCount, len(r.Raw)/typicalBytesPerOffer))
	readSection := func(key string, read func(jsondoc.Value)) {
		for _, contract := range contracts {
			if section := r.ReadObject(contract.Get(key)); section.Exists() {
				read(section)
			}
		}
	}
	readSection(spec.KeyTransactions, r.readTransactions)
	readSection(spec.KeyDiscovery, r.readDiscovery)
	readSection(spec.KeyInformation, r.readInformation)
	readSection(spec.KeySupport, r.readSupport)
	for _, contract := range contracts {
		if err := r.readServices(contract); err != nil {
			return err
		}
		r.Notes = cmp.Or(r.Notes, r.ReadText(contract.Get("notes")))
	}
	r.addSharedServiceLimits()
	for i := range r.Offers {
		applyDeclaredLimits(&r.Offers[i].Endpoint)
	}
	if r.OpenAPI == "" {
		r.addDocumentationOffer(contracts)
	}
	r.Declared = format.RemoveDuplicates(r.Declared)
	r.Payments = format.RemoveDuplicates(r.Payments)
	return nil
}

func (r *reader) readDiscovery(section jsondoc.Value) {
	r.addOffer("search", section.Get("search"))
	catalog := section.Get("catalog")
	catalogType := catalog.Get("type").Text()
	if catalogType == "menu" || (catalogType == "" && r.Business.Industry&model.Food != 0) {
		r.addOffer("view_menu", catalog)
	}
	r.addOffer("view_catalog", catalog)
	for feed := range r.ReadObject(section.Get("feeds")).Members() {
		if r.hasMaxOffers(len(r.Offers)) {
			break
		}
		// A feed is only read, so one named "purchase" offers nothing.
		action := model.ActionNamed(feed.Name())
		if !action.Known() {
			action = model.NewFeedAction(feed.Name())
		}
		if action.Effect == model.EffectRead {
			r.addOfferOf(action, feed.Name(), feed)
		}
	}
	r.readMCPServer(section.Get("mcp_server"))
	if document := r.addOffer("get_docs", section.Get("openapi")); document != nil {
		r.OpenAPI = cmp.Or(r.OpenAPI, document.URL)
	}
}

// readMCPServer adds a tool for each name in the server's capabilities. With no such list, the server is asked for its tools later.
func (r *reader) readMCPServer(value jsondoc.Value) {
	if !r.ReadObject(value).Exists() {
		return
	}
	server := model.Offer{Name: "mcp_server", Action: model.ActionNamed("custom")}
	r.readOffer(&server, value)
	server.Binding = model.MCPBinding{}
	capabilities := value.Get("capabilities")
	if !capabilities.Given() {
		isSameServer := func(other model.Offer) bool { return other.URL == server.URL }
		if server.URL != "" && !slices.ContainsFunc(r.UnlistedServers, isSameServer) {
			r.UnlistedServers = append(r.UnlistedServers, server)
		}
		return
	}
	server.Field += ".capabilities"
	names := format.RemoveDuplicates(r.ReadTexts(capabilities))
	r.Tools = slices.Grow(r.Tools, len(names))
	for _, name := range names {
		if r.hasMaxOffers(len(r.Tools)) {
			return
		}
		r.Tools = append(r.Tools, model.NewToolOffer(server, name))
		r.Declared = append(r.Declared, name)
	}
}

func (r *reader) readInformation(section jsondoc.Value) {
	for member := range section.Members() {
		if r.hasMaxOffers(len(r.Offers)) {
			return
		}
		action := model.ActionNamed(member.Name())
		if action.Effect == model.EffectRead {
			r.addOfferOf(action, action.Name, member)
		} else if !action.Known() && member.Get("endpoint").Given() {
			r.addOfferOf(action, member.Name(), member)
		}
	}
}

func (r *reader) readSupport(section jsondoc.Value) {
	r.addOffer("check_status", section.Get("order_tracking"))
	r.addOffer("start_return", section.Get("returns"))
	r.addOffer("register_webhook", section.Get("webhooks"))
	contact := r.ReadObject(section.Get("contact"))
	r.readMCPServer(contact.Get("mcp_server"))
	r.readMCPServer(section.Get("mcp_server"))
	r.readChannels(contact.Get("channels"))
}

// readChannels offers contact_support at the first channel that is agent_compatible, or else at the first that does not say.
func (r *reader) readChannels(channels jsondoc.Value) {
	var bestURL string
	var bestCompatibility jsondoc.Value
	for channel := range channels.Items() {
		compatibility := channel.Get("agent_compatible")
		if bestURL != "" && rankCompatibility(compatibility) <= rankCompatibility(bestCompatibility) {
			continue
		}
		contactURL := format.BuildContactURL(model.Contact{
			URL: r.ResolveEndpoint(channel.Get("url").Text()), Email: channel.Get("address").Text(), Phone: r.ReadText(channel.Get("number")),
		})
		if contactURL != "" {
			bestURL = contactURL
			bestCompatibility = compatibility
		}
	}
	if bestURL != "" {
		offer := format.NewContactOffer(format.BuildFieldPath(channels), bestURL)
		setDetail(&offer.Endpoint, "agent_compatible", bestCompatibility)
		r.Offers = append(r.Offers, offer)
	}
}

func rankCompatibility(agentCompatible jsondoc.Value) int {
	switch {
	case agentCompatible.True():
		return 2
	case !agentCompatible.Exists():
		return 1
	}
	return 0
}

// addDocumentationOffer offers get_docs at llms_txt or a documentation link, preferring one on the business's own site.
func (r *reader) addDocumentationOffer(contracts []jsondoc.Value) {
	var bestField, bestURL string
	considerLink := func(field, link string) {
		isBetter := bestURL == "" || (!r.Domain.IsSameSite(bestURL) && r.Domain.IsSameSite(link))
		if isBetter && format.IsHTTPS(link) {
			bestField = field
			bestURL = link
		}
	}
	for _, contract := range contracts {
		for _, value := range []jsondoc.Value{
			contract.Get(spec.KeyDiscovery, "llms_txt"),
			contract.Get(spec.KeyDiscovery, "documentation"),
			contract.Get(spec.KeyDiscovery, "mcp_server", "documentation"),
			contract.Get(spec.KeyPoliciesV2, "authentication", "documentation"),
			contract.Get(spec.KeyPoliciesV1, "authentication", "documentation"),
		} {
			if value.Given() {
				considerLink(format.BuildFieldPath(value), r.ResolveEndpoint(cmp.Or(value.Text(), value.Get("url").Text())))
			}
		}
	}
	for i := range r.Offers {
		if link := r.Offers[i].Documentation; link != "" {
			considerLink(r.Offers[i].Field+".documentation", link)
		}
	}
	if bestURL != "" {
		r.Offers = append(r.Offers, format.NewOffer("get_docs", bestField, bestURL, model.RESTBinding{Method: http.MethodGet}))
	}
}
