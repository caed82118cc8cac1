package discovery_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const (
	wooCommercePage     = `<html><body class="woocommerce-no-js"><a href="mailto:help@shop.example">Email</a></body></html>`
	wooCommerceProducts = "shop.example/wp-json/wc/store/v1/products"
)

func TestWooCommerceWithABlockedAPIIsAnOrdinarySite(t *testing.T) {
	for status, body := range map[int]string{http.StatusOK: "<html>", http.StatusUnauthorized: "{}", http.StatusServiceUnavailable: "[]"} {
		web := fakeweb.New(t)
		web.Serve("shop.example/", http.StatusOK, wooCommercePage, "Content-Type: text/html")
		web.Serve(wooCommerceProducts, status, body)
		manifest := expect.Must(web.Client().Lookup(t.Context(), "shop.example"))
		expect.Equal(t, manifest.Source, model.SourcePage)
		expect.Contains(t, strings.Join(manifest.Warnings(web.Now()), " "), "Store API")
	}
}

func TestWooCommerceWithNoVersionIsProbedForCheckoutLinks(t *testing.T) {
	for location, expected := range map[string]bool{"/cart/": true, "/en/?checkout-link=true": false, "": false} {
		web := fakeweb.New(t)
		web.Serve(wooCommerceProducts, http.StatusOK, "[]")
		web.Handle("shop.example/", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("checkout-link") && location != "" {
				http.Redirect(w, r, location, http.StatusFound)
				return
			}
			_, _ = io.WriteString(w, wooCommercePage)
		})
		manifest := expect.Must(web.Client().Lookup(t.Context(), "shop.example"))
		expect.Equal(t, manifest.Offers[0].Binding.(model.ShopBinding).HasCheckoutLink, expected)
	}
}

func TestWooCommerceWithNoAPILinkIsFoundAtEitherDefaultRoot(t *testing.T) {
	for _, base := range []string{"shop.example/", "shop.example/store/"} {
		web := fakeweb.New(t)
		web.Serve("shop.example/", http.StatusMovedPermanently, "", "Location: /store/")
		web.Serve("shop.example/store/", http.StatusOK, wooCommercePage, "Content-Type: text/html")
		web.Serve(base+"wp-json/wc/store/v1/products", http.StatusOK, "[]")
		manifest := expect.Must(web.Client().Lookup(t.Context(), "shop.example"))
		expect.Equal(t, manifest.Source, model.SourceWooCommerce)
		expect.Equal(t, manifest.Offers[0].Binding.(model.ShopBinding).StoreURL, "https://"+base)
	}
}
