package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/nodmcp/nod-mcp/nod/generate"
	"github.com/nodmcp/nod-mcp/nod/model"
)

const manifestPromptTemplate = `Help me write a NOD v0.2 manifest (nod.json) for my business.

1. %s
2. Ask me for what is missing: the name, the NAICS 2022 code, the Google Business category,
   the address, the hours with their time zone, and contacts. Invent nothing.
3. Start from this outline, and replace every sample value:

%s
4. Add an endpoint only if I give you its URL. Leave allow_automated_purchases false unless I say otherwise,
   and then ask above what amount a person must approve.
5. Keep the menu, order and booking pages that lookup_nod found: put them in extensions["ai.opennod.schema-org-extension"],
   with schema_org_type, as properties.hasMenu and properties.potentialAction (OrderAction or ReserveAction, with target).
6. Check the text with validate_nod, and fix each finding until it is valid.
7. Show me the file and what agents will be told. Remind me to serve it
   at /.well-known/nod.json as application/json, with Access-Control-Allow-Origin: *.`

func newManifestPrompt() mcp.Prompt {
	return mcp.NewPrompt("write_manifest", mcp.WithPromptDescription("Write and check a nod.json for your business"),
		mcp.WithArgument("domain", mcp.ArgumentDescription("Your site, to start from what it already publishes")))
}

func getManifestPrompt(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	firstStep := "Ask me for my domain, and call lookup_nod on it to see what it already publishes."
	site := "example.com"
	if typed := strings.TrimSpace(request.Params.Arguments["domain"]); typed != "" {
		domain, err := model.ParseDomain(typed)
		if err != nil {
			return nil, newProtocolError(mcp.INVALID_PARAMS, err)
		}
		site = domain.String()
		firstStep = fmt.Sprintf("Call lookup_nod on %s to see what it already publishes.", site)
	}
	outline, err := generate.NewDraft(generate.Facts{Name: "NAME", URL: site, NAICS: "00", Category: "CATEGORY"}, nil, time.Now())
	if err != nil {
		return nil, err
	}
	text := mcp.NewTextContent(fmt.Sprintf(manifestPromptTemplate, firstStep, outline.File))
	return mcp.NewGetPromptResult("Write a nod.json", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, text)}), nil
}
