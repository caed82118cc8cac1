package ucp

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/format"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// An envelope is the part that every response has.
type envelope struct {
	UCP struct {
		Status string `json:"status"`
	} `json:"ucp"`
	Messages []message `json:"messages"`
	// Code and Content are those of a protocol error over REST.
	Code    string `json:"code"`
	Content string `json:"content"`
}

type message struct {
	Code         string `json:"code"`
	Content      string `json:"content"`
	Path         string `json:"path"`
	Presentation string `json:"presentation"`
	URL          string `json:"url"`
	ImageURL     string `json:"image_url"`
}

func (e *envelope) getEnvelope() *envelope { return e }

// formatFailure returns the shop's reasons for a failure, or "" if it gave none.
func (e *envelope) formatFailure() string {
	var reasons []string
	for _, message := range append([]message{{Code: e.Code, Content: e.Content}}, e.Messages...) {
		reason := message.Content
		if message.Code != "" {
			reason += " (" + message.Code + ")"
		}
		if reason != "" {
			reasons = append(reasons, strings.TrimSpace(reason))
		}
	}
	return strings.Join(reasons, " ")
}

// formatMessages returns the shop's messages as warnings. A message whose path is in the list
// called listName, such as "$.line_items[1]", names that element by its entry in titles.
func (e *envelope) formatMessages(listName string, titles []string) []string {
	warnings := make([]string, 0, len(e.Messages))
	for _, message := range e.Messages {
		label := "The shop's message"
		if message.Presentation == "disclosure" {
			label = "Disclosure that the user must see"
		}
		indexText, _, _ := strings.Cut(strings.TrimPrefix(message.Path, "$."+listName+"["), "]")
		if index, err := strconv.Atoi(indexText); err == nil && index >= 0 && index < len(titles) {
			label += fmt.Sprintf(" about %.100q", titles[index])
		}
		parts := []string{label + ":", cmp.Or(message.Content, message.Code), keepHTTPS(message.URL), keepHTTPS(message.ImageURL)}
		warnings = append(warnings, strings.Join(strings.Fields(strings.Join(parts, " ")), " "))
	}
	return warnings
}

// keepHTTPS returns a link if it is an absolute HTTPS URL, and otherwise "".
func keepHTTPS(link string) string {
	if resolved := format.ResolveURL(&url.URL{}, link); format.IsHTTPS(resolved) {
		return resolved
	}
	return ""
}

// A requestContext tells the shop which market to price for.
type requestContext struct {
	Country  shopping.Country `json:"address_country,omitempty"`
	Currency string           `json:"currency,omitempty"`
}

// A quantityUnit is the measure that goods are sold by. A quantity counts steps of 10^-Scale of it.
type quantityUnit struct {
	Unit        string `json:"unit"`
	Scale       uint8  `json:"scale"`
	DisplayText string `json:"display_text"`
}

// getName returns the unit as a person reads it, or "" for goods that are sold by the piece.
func (u quantityUnit) getName() string {
	const pieceCode = "C62" // UN/CEFACT Recommendation 20
	if u.Unit == pieceCode {
		return ""
	}
	return cmp.Or(u.DisplayText, u.Unit)
}

// formatMeasure returns "1.50 lb" for 150 steps at scale 2, or "" for goods that are sold by the piece.
func (u quantityUnit) formatMeasure(stepCount int) string {
	if u.getName() == "" {
		return ""
	}
	digits := fmt.Sprintf("%0*d", int(u.Scale)+1, stepCount)
	pointIndex := len(digits) - int(u.Scale)
	return strings.TrimSuffix(digits[:pointIndex]+"."+digits[pointIndex:], ".") + " " + u.getName()
}
