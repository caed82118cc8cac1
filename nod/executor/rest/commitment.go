package rest

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// classifyCommitment returns what sending a request to address commits the user to.
func classifyCommitment(target *pipeline.Target, address *url.URL, params pipeline.Params) pipeline.Commitment {
	method := target.Offer.Binding.String()
	isRead := target.Action.Effect == model.EffectRead
	isFirstParty := target.Manifest.Domain.IsFirstParty(address.String())
	_, overridesMethod := params["_method"]
	switch {
	case overridesMethod: // many web frameworks take POST with _method=DELETE for a DELETE
		return pipeline.CommitmentWrite
	case isRead && method == http.MethodGet:
		return pipeline.CommitmentRead
	case isRead && method == http.MethodPost && target.Action.Is("search") && isFirstParty:
		return pipeline.CommitmentRead
	case isCartChange(target.Offer) && isFirstParty && !isEndpointOfWrite(target.Manifest, address):
		return pipeline.CommitmentDraft
	}
	return pipeline.CommitmentWrite
}

func isCartChange(offer *model.Offer) bool {
	return offer.IsCart && (offer.Action.Is("add_to_cart") || offer.Action.Is("update_cart") || offer.Action.Is("remove_from_cart"))
}

func isCheckout(offer *model.Offer) bool {
	return offer.IsCart && offer.Action.Effect == model.EffectPayment
}

// isEndpointOfWrite reports whether address could be the endpoint of an order or another write, whatever its method and query.
// It takes the expanded URL, since /cart/{item} is the checkout for item=checkout.
func isEndpointOfWrite(manifest *model.Manifest, address *url.URL) bool {
	requestPath := normalizePath(address.String())
	return slices.ContainsFunc(manifest.Offers, func(offer model.Offer) bool {
		return offer.URL != "" && offer.Action.Effect != model.EffectRead && !isCartChange(&offer) && matchesWrite(offer.URL, requestPath)
	})
}

// matchesWrite also tries the endpoint without its optional segments, as /orders{/id} has one.
func matchesWrite(endpoint string, requestPath uritemplate.Path) bool {
	requiredPart, _, _ := strings.Cut(endpoint, "{/")
	return normalizePath(endpoint).Match(requestPath) || normalizePath(requiredPart).Match(requestPath)
}

// normalizePath removes the differences that some servers ignore: case, dot segments and escaped slashes.
func normalizePath(endpoint string) uritemplate.Path {
	return strings.Split(path.Clean(strings.ToLower(strings.Join(uritemplate.ParsePath(endpoint), "/"))), "/")
}
