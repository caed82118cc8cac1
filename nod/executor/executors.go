// Package executor lists the executors, one for each protocol that a business can speak.
package executor

import (
	"github.com/nodmcp/nod-mcp/nod/executor/mcp"
	"github.com/nodmcp/nod-mcp/nod/executor/rest"
	"github.com/nodmcp/nod-mcp/nod/executor/shop"
	"github.com/nodmcp/nod-mcp/nod/executor/shop/ucp"
	"github.com/nodmcp/nod-mcp/nod/executor/shop/woocommerce"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/shopping"
)

// Options configure the executors.
type Options struct {
	REST rest.Options
	// Country is the default of the shopping actions' country param. It may be "".
	Country shopping.Country
	// UCPProfileURL is the agent profile that a UCP shop fetches. If "", it is the generic one that Shopify hosts.
	UCPProfileURL string
}

// NewExecutors returns the value of pipeline.Options.Executors that serves every protocol.
func NewExecutors(options Options) map[model.Protocol]pipeline.Executor {
	newShopExecutor := func(openBackend shop.BackendOpener) pipeline.Executor {
		return shop.NewExecutor(shop.Options{OpenBackend: openBackend, Country: options.Country})
	}
	return map[model.Protocol]pipeline.Executor{
		model.ProtocolManifest:    manifestExecutor{},
		model.ProtocolREST:        rest.NewExecutor(options.REST),
		model.ProtocolMCP:         mcp.NewExecutor(),
		model.ProtocolUCP:         newShopExecutor(ucp.NewBackendOpener(options.UCPProfileURL)),
		model.ProtocolWooCommerce: newShopExecutor(woocommerce.OpenBackend),
	}
}
