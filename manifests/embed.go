// Package manifests holds the NOD manifests of the four demo businesses.
package manifests

import (
	"bytes"
	"embed"
	"time"
)

//go:embed *.json
var files embed.FS

// The demo businesses.
const (
	Restaurant = "demo-restaurant.localhost"
	Shop       = "demo-shop.localhost"
	SaaS       = "demo-saas.localhost"
	Health     = "demo-health.localhost"
)

// Domains lists the demo businesses.
func Domains() []string { return []string{Restaurant, Shop, SaaS, Health} }

// Read returns a demo business's manifest, dated today so that it never goes
// stale. It returns nil for any other domain.
func Read(domain string, now time.Time) []byte {
	content, err := files.ReadFile(domain + ".json")
	if err != nil {
		return nil
	}
	_, date, _ := bytes.Cut(content, []byte(`"generated_at": "`))
	// ReadFile returns a copy, so the date can be overwritten in the slice itself.
	copy(date, now.UTC().Format(time.DateOnly))
	return content
}
