package discovery

import (
	"context"

	"github.com/nodmcp/nod-mcp/nod/internal/format/wix"
	"github.com/nodmcp/nod-mcp/nod/model"
)

// probeWix is the platformProbe of Wix. Every Wix site has an MCP server, so it makes no request.
func probeWix(_ context.Context, run *discoveryRun, home *homePage) (*model.Manifest, error) {
	if !wix.HasMarker(home.Header, home.Page) {
		return nil, errNoMarker
	}
	return wix.NewManifest(run.domain, home.Page.URL), nil
}
