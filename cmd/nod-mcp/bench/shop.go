package main

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/http"
)

const ucpRevision = "2026-08-25"

// A shop is a UCP shop with the MCP transport, whose every search returns the same ten products.
type shop struct {
	results map[string][]byte // by JSON-RPC method
}

func newShop(variantCount int) *shop {
	products := make([]object, 10)
	for index := range products {
		products[index] = buildProduct(index, variantCount)
	}
	catalog := must(json.Marshal(object{"ucp": object{"version": ucpRevision, "status": "success"}, "products": products}))
	return &shop{results: map[string][]byte{
		"initialize": []byte(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"1"}}`),
		"tools/list": []byte(`{"tools":[{"name":"search_catalog","inputSchema":{"type":"object"}}]}`),
		// MCP recommends repeating structured content as text.
		"tools/call": must(json.Marshal(object{
			"content":           []object{{"type": "text", "text": string(catalog)}},
			"structuredContent": jsontext.Value(catalog),
		})),
	}}
}

// buildProduct returns a product whose variants repeat its description and image, as those of real shops do.
func buildProduct(index, variantCount int) object {
	id := fmt.Sprint("shirt-", index)
	price := object{"amount": 3500 + 250*index, "currency": "USD"}
	description := object{"html": "<p>A quick-drying shirt for long days on the trail, with flat seams and a zipped chest pocket.</p>"}
	media := []object{{"type": "image", "url": "https://cdn.example.com/images/products/" + id + "/front-1200x1200.jpg"}}
	var sizes, variants []object
	for size := range variantCount {
		label := fmt.Sprint(30 + size)
		sizes = append(sizes, object{"label": label})
		variants = append(variants, object{
			"id": id + "-" + label, "title": "Size " + label, "description": description, "price": price, "media": media,
			"availability": object{"available": true}, "options": []object{{"name": "Size", "label": label}},
		})
	}
	return object{
		"id": id, "title": fmt.Sprint("Trail shirt ", index), "url": "https://" + peerShop + "/products/" + id,
		"description": description, "media": media, "price_range": object{"min": price, "max": price},
		"options": []object{{"name": "Size", "values": sizes}}, "variants": variants,
	}
}

func (s *shop) serveRequest(w http.ResponseWriter, r *http.Request, domain, path string) {
	switch path {
	case ".well-known/ucp":
		w.Header().Set("Cache-Control", "public, max-age=600")
		writeBody(w, "application/json", buildProfile(domain))
	case "mcp":
		s.serveMCP(w, r)
	default:
		http.NotFound(w, r)
	}
}

func buildProfile(domain string) []byte {
	const specURL = "https://ucp.dev/specification/"
	const schemaURL = "https://ucp.dev/schemas/shopping.json"
	endpoint := "https://" + domain + "/mcp"
	service := object{"version": ucpRevision, "spec": specURL, "schema": schemaURL, "transport": "mcp", "endpoint": endpoint}
	capability := object{"version": ucpRevision, "spec": specURL, "schema": schemaURL}
	return must(json.Marshal(object{"ucp": object{
		"version":          ucpRevision,
		"services":         object{"dev.ucp.shopping": []object{service}},
		"capabilities":     object{"dev.ucp.shopping.catalog.search": []object{capability}},
		"payment_handlers": object{},
	}}))
}

// serveMCP writes results that were encoded in advance, so that the shop adds little to a call's time.
func (s *shop) serveMCP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	if err := json.UnmarshalRead(r.Body, &request); err != nil || s.results[request.Method] == nil {
		http.Error(w, "expected initialize, tools/list or tools/call", http.StatusBadRequest)
		return
	}
	response := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, []byte(request.ID), s.results[request.Method])
	writeBody(w, "application/json", response)
}
