// Package woocommerce recognizes a WooCommerce store from its home page, and describes its Store API as a manifest.
package woocommerce

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/internal/format/htmlpage"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

const (
	apiRelation     = "https://api.w.org/"
	defaultRootPath = "wp-json/"
	storeNamespace  = "wc/store/v1/"
	// routeParameter holds the route at a store with plain permalinks, whose API root is BASE/index.php?rest_route=/.
	routeParameter = "rest_route"
	// checkoutLinkVersion is the first major version in which one link can fill the browser's cart.
	checkoutLinkVersion = 10
)

// A Store is what a home page says about a WooCommerce installation.
type Store struct {
	APIURL  string // the base of the Store API's routes
	BaseURL string // the site's base, which may be a subdirectory; it ends in "/"
	Version string // "" if the page does not give it
	// HasCheckoutLink is known from Version. Without one, the caller finds it out with a request to CheckoutLinkURL.
	HasCheckoutLink bool
}

// Recognize returns a Store for each possible API root, the most likely first, or nil if the page has no marker of WooCommerce.
func Recognize(domain model.Domain, header http.Header, page *htmlpage.Page) []Store {
	var store Store
	hasGenerator := false
	for _, generator := range page.MetaContents("generator") {
		if name, version, _ := strings.Cut(generator, " "); name == "WooCommerce" {
			hasGenerator = true
			store.setVersion(version)
		}
	}
	hasAsset := slices.ContainsFunc(page.AssetURLs, func(asset string) bool { return strings.Contains(asset, "/plugins/woocommerce/") })
	if !hasGenerator && !hasAsset && !slices.Contains(page.BodyClasses, "woocommerce-no-js") {
		return nil
	}
	var candidates []Store
	for _, root := range listAPIRoots(domain, header, page) {
		store.setURLs(root)
		candidates = append(candidates, store)
	}
	return slices.Compact(candidates)
}

func (s *Store) setURLs(root *url.URL) {
	s.APIURL = BuildRouteURL(root.String(), storeNamespace, nil)
	// The root is BASE/wp-json/, BASE/index.php/wp-json/ or BASE/index.php?rest_route=/.
	basePath := strings.TrimSuffix(root.Path, "/")
	if !root.Query().Has(routeParameter) {
		basePath = path.Dir(basePath)
	}
	basePath = path.Join("/", strings.TrimSuffix(basePath, "/index.php"))
	s.BaseURL = (&url.URL{Scheme: "https", Host: root.Host, Path: strings.TrimSuffix(basePath, "/") + "/"}).String()
}

func (s *Store) setVersion(version string) {
	majorText, _, _ := strings.Cut(version, ".")
	if major, err := strconv.Atoi(majorText); err == nil && len(version) <= 40 {
		s.Version = version
		s.HasCheckoutLink = major >= checkoutLinkVersion
	}
}

// listAPIRoots returns the first-party API root that the Link header or the <link> declares, or else the default ones.
func listAPIRoots(domain model.Domain, header http.Header, page *htmlpage.Page) []*url.URL {
	for _, reference := range []string{findLinkHeader(header), page.FindHeadLink(apiRelation)} {
		root, err := url.Parse(format.ResolveURL(page.URL, reference))
		if err == nil && domain.IsFirstParty(root.String()) {
			root.Scheme = "https" // behind a proxy, WordPress may believe that it is served over HTTP
			root.Fragment = ""
			return []*url.URL{root}
		}
	}
	origin := &url.URL{Scheme: "https", Host: page.URL.Host, Path: "/"}
	if !domain.IsFirstParty(origin.String()) {
		origin.Host = domain.String()
	}
	// A home page at /shop/ may be a page of an installation at /, or the root of one in that subdirectory.
	return []*url.URL{origin.JoinPath(defaultRootPath), origin.JoinPath(path.Dir(page.URL.Path), defaultRootPath)}
}

func findLinkHeader(header http.Header) string {
	for _, value := range header.Values("Link") {
		for link := range strings.SplitSeq(value, "<") {
			if target, parameters, _ := strings.Cut(link, ">"); strings.Contains(parameters, apiRelation) {
				return target
			}
		}
	}
	return ""
}

// BuildRouteURL returns the URL of a route below baseURL, in either form of permalinks.
func BuildRouteURL(baseURL, route string, query url.Values) string {
	address, baseQuery, _ := strings.Cut(baseURL, "?")
	values, _ := url.ParseQuery(baseQuery) // a malformed parameter is dropped
	maps.Copy(values, query)
	if values.Has(routeParameter) {
		values.Set(routeParameter, strings.TrimSuffix(values.Get(routeParameter), "/")+"/"+route)
	} else {
		address = strings.TrimSuffix(address, "/") + "/" + route
	}
	if len(values) == 0 {
		return address
	}
	return address + "?" + strings.ReplaceAll(values.Encode(), "%2F", "/")
}

// ProbeURL returns the URL whose response shows whether the Store API answers. The API's root is over 1 MB.
func (s *Store) ProbeURL() string {
	return BuildRouteURL(s.APIURL, "products", url.Values{"per_page": {"1"}})
}

// CheckoutLinkURL returns an empty checkout link, which redirects to the cart only at a store that has such links.
func (s *Store) CheckoutLinkURL() string { return s.BaseURL + "?checkout-link=true" }

// Parse returns the store's manifest, given the response to ProbeURL.
func (s *Store) Parse(domain model.Domain, probeBody []byte) (*model.Manifest, error) {
	products, err := jsondoc.Parse(jsondoc.Decode(probeBody))
	if err != nil || products.Kind() != jsondoc.Array {
		return nil, errors.New("the WooCommerce Store API did not answer with a list of products")
	}
	binding := model.ShopBinding{
		Platform: model.ProtocolWooCommerce, Transport: model.ShopTransportREST, HasCart: true,
		StoreURL: s.BaseURL, HasCheckoutLink: s.HasCheckoutLink,
	}
	for product := range products.Items() {
		if scale, err := strconv.Atoi(product.Get("prices", "currency_minor_unit").Raw()); err == nil {
			// The zero Money has no currency, so an invalid scale or code leaves the currency unknown.
			binding.Currency = strings.Clone(shopping.NewMoney(0, scale, product.Get("prices", "currency_code").Text()).Currency())
			binding.PriceScale = scale
		}
		break
	}
	manifest := format.NewBuilder(domain, model.SourceWooCommerce, s.BaseURL).Manifest
	manifest.Version = s.Version
	manifest.Raw = "{}" // a store publishes no document about itself
	for _, action := range []string{
		shopping.ActionSearch, shopping.ActionGetProduct, shopping.ActionAddToCart, shopping.ActionUpdateCart, shopping.ActionViewCart,
		shopping.ActionPlaceOrder, shopping.ActionCheckout,
	} {
		manifest.Offers = append(manifest.Offers, shopping.NewOffer(action, "the WooCommerce Store API", s.APIURL, binding))
	}
	return manifest, nil
}
