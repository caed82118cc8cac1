package generate

import (
	"cmp"

	"github.com/nodmcp/nod-mcp/nod/internal/format/schemaorg"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// schemaActionTypes maps the actions that a page links to their schema.org types.
var schemaActionTypes = map[string]string{"place_order": "OrderAction", "booking": "ReserveAction", "search": "SearchAction"}

// schemaOrgJSON is the schema.org extension. It holds the pages for people, which are not endpoints for agents.
type schemaOrgJSON struct {
	Type       string `json:"schema_org_type"`
	Properties struct {
		Menu    string             `json:"hasMenu,omitempty"`
		Actions []schemaActionJSON `json:"potentialAction,omitempty"`
	} `json:"properties"`
}

type schemaActionJSON struct {
	Type   string `json:"@type"`
	Target string `json:"target"`
}

// convertLinks returns the page's menu, order, booking and search links, or nil if it has none.
func convertLinks(page *model.Manifest) *schemaOrgJSON {
	extension := &schemaOrgJSON{Type: "LocalBusiness"}
	if schemaorg.NAICSOfSchemaType(page.Business.Category) != "" {
		extension.Type = page.Business.Category
	}
	links := &extension.Properties
	for _, offer := range page.Offers {
		if offer.Action.Name == "view_menu" {
			// A menu that is not on HTTPS is in Documentation, and URL is then the home page.
			links.Menu = cmp.Or(links.Menu, offer.Documentation, offer.URL)
		} else if actionType := schemaActionTypes[offer.Action.Family().Name]; actionType != "" {
			links.Actions = append(links.Actions, schemaActionJSON{Type: actionType, Target: offer.URL})
		}
	}
	if links.Menu == "" && links.Actions == nil {
		return nil
	}
	return extension
}
