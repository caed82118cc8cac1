package main

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/demo"
)

const (
	smallSite = "small.example"
	largeSite = "large.example"
)

type object = map[string]any

// An origin is the local manifest server of every business. A domain that starts with "shop" is a UCP shop, one that starts with
// "page" has only a home page, and any other is a copy of the demo restaurant. One that starts with "new" forbids caching.
type origin struct {
	*httptest.Server
	small, large *site
}

// A site is the documents of one input size.
type site struct {
	manifest, openAPI, menu, homePage []byte
	shop                              *shop
}

func newOrigin() *origin {
	o := &origin{
		small: &site{
			manifest: buildManifest(6, jsontext.WithIndent("  ")), openAPI: buildOpenAPI(0), menu: buildMenu(10),
			homePage: buildHomePage(200), shop: newShop(10),
		},
		large: &site{
			manifest: buildManifest(5000), openAPI: buildOpenAPI(3000), menu: buildMenu(50_000),
			homePage: buildHomePage(21_000), shop: newShop(250),
		},
	}
	o.Server = httptest.NewServer(o)
	return o
}

func (o *origin) listSettings() []string {
	return []string{"NOD_FORCE_LOCAL=1", "NOD_LOCAL_MANIFEST_SERVER=" + o.URL, "NOD_AUTO_APPROVE=" + smallSite + "," + largeSite}
}

func (o *origin) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	domain, path, _ := strings.Cut(r.URL.Path[1:], "/")
	documents := o.small
	if strings.HasSuffix(domain, largeSite) {
		documents = o.large
	}
	hasOnlyPage := strings.HasPrefix(domain, "page")
	switch {
	case strings.HasPrefix(domain, "shop"):
		documents.shop.serveRequest(w, r, domain, path)
	case hasOnlyPage && path == "":
		writeBody(w, "text/html; charset=utf-8", documents.homePage)
	case hasOnlyPage:
		http.NotFound(w, r)
	case path == "nod.json":
		serveDocument(w, r, domain, documents.manifest)
	case path == "openapi.json":
		serveDocument(w, r, domain, documents.openAPI)
	case r.Method == http.MethodPost:
		writeBody(w, "application/json", []byte(`{"order_id":"ORD-1"}`))
	default:
		writeBody(w, "application/json", documents.menu)
	}
}

// serveDocument serves one of the demo restaurant's documents as that of domain.
func serveDocument(w http.ResponseWriter, r *http.Request, domain string, document []byte) {
	const entityTag = `"1"`
	w.Header().Set("Cache-Control", "no-store")
	if !strings.HasPrefix(domain, "new") {
		w.Header().Set("Cache-Control", "max-age=3600")
		w.Header().Set("Etag", entityTag)
	}
	if r.Header.Get("If-None-Match") == entityTag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	writeBody(w, "application/json", bytes.ReplaceAll(document, []byte(manifests.Restaurant), []byte(domain)))
}

func writeBody(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body) // it fails only if the client has disconnected
}

// readDemoDocument returns one of the demo restaurant's JSON documents, changed so that no endpoint needs a credential.
func readDemoDocument(path string) object {
	recorder := httptest.NewRecorder()
	demo.New("", time.Now).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/"+manifests.Restaurant+path, nil))
	var document object
	mustSucceed(json.Unmarshal(bytes.ReplaceAll(recorder.Body.Bytes(), []byte(`"api_key"`), []byte(`"none"`)), &document))
	return document
}

func buildManifest(locationCount int, options ...json.Options) []byte {
	manifest := readDemoDocument("/nod.json")
	business := manifest["business"].(object)
	business["locations"] = slices.Repeat(business["locations"].([]any), locationCount)
	delete(manifest["agent_policies"].(object), "rate_limits")
	return must(json.Marshal(manifest, options...))
}

func buildOpenAPI(extraPathCount int) []byte {
	document := readDemoDocument("/openapi.json")
	for index := range extraPathCount {
		operation := object{"operationId": fmt.Sprint("getReport", index), "summary": "Get a report", "responses": object{}}
		document["paths"].(object)[fmt.Sprint("/reports/", index)] = object{"get": operation}
	}
	return must(json.Marshal(document))
}

func buildMenu(itemCount int) []byte {
	items := make([]object, itemCount)
	for index := range items {
		items[index] = object{"id": fmt.Sprint("dish-", index), "name": fmt.Sprint("Dish ", index), "price": 12.5, "tags": []string{"vegan"}}
	}
	return must(json.Marshal(object{"items": items}))
}

func buildHomePage(cardCount int) []byte {
	page := []byte(`<!doctype html><title>Corner Bakery</title><a href="tel:+12065550142">Call us</a><p>Open Mon-Fri 7am-3pm</p>`)
	for index := range cardCount {
		page = fmt.Appendf(page, `<div class="card"><a href="/bread/%d">Loaf %d</a><p>Baked daily from local flour.</p></div>`, index, index)
	}
	return page
}
