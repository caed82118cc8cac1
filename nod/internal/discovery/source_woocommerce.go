package discovery

import (
	"context"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format/woocommerce"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// probeWooCommerce is the platformProbe of WooCommerce. It uses the first candidate whose API answers.
func probeWooCommerce(ctx context.Context, run *discoveryRun, home *homePage) (*model.Manifest, error) {
	lastErr := errNoMarker
	for _, store := range woocommerce.Recognize(run.domain, home.Header, home.Page) {
		manifest, err := probeStoreAPI(ctx, run, &store)
		if err == nil {
			return manifest, nil
		}
		lastErr = err
	}
	return nil, lastErr
}

// probeStoreAPI confirms that a store's API answers, since security plugins and firewalls often block it.
func probeStoreAPI(ctx context.Context, run *discoveryRun, store *woocommerce.Store) (*model.Manifest, error) {
	response, err := run.fetch(ctx, fetchRequest{URL: store.ProbeURL(), Accept: "application/json"})
	if err != nil {
		return nil, newWarningMiss("the site runs WooCommerce, but its Store API is blocked or failing (%v)", err)
	}
	if !run.domain.IsFirstParty(response.URL.String()) {
		return nil, newWarningMiss("the site runs WooCommerce, but its Store API redirects to %.200q, another site", response.URL.Host)
	}
	if store.Version == "" {
		store.HasCheckoutLink = probeCheckoutLink(ctx, run, store)
	}
	manifest, err := store.Parse(run.domain, response.Body)
	if err != nil {
		return nil, newWarningMiss("%v", err)
	}
	response.setOrigin(manifest)
	return manifest, nil
}

// probeCheckoutLink is false after an error, since the links of older versions work at every store.
func probeCheckoutLink(ctx context.Context, run *discoveryRun, store *woocommerce.Store) bool {
	response, err := run.fetch(ctx, fetchRequest{URL: store.CheckoutLinkURL(), Accept: "text/html", NoRedirects: true})
	// A redirect that keeps the parameter, as to a language's home page, has not handled it.
	return err == nil && response.isRedirect() && !strings.Contains(response.Header.Get("Location"), "checkout-link=")
}
