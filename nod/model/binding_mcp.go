package model

import (
	"slices"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
)

// An MCPBinding is a tool of an MCP server. In the zero value, the tool is found by the offer's name in the server's list.
type MCPBinding struct {
	// FixedTool is the name of a platform's read-only tool, such as Wix's SearchInSite. No tool list is requested for it.
	FixedTool string
	// QueryArgument is the argument of FixedTool that takes the param "query", or "" if the tool takes no arguments.
	QueryArgument string
	// IsWrite is set if the server's own list says that the tool changes something, so that no query may call it.
	IsWrite bool
}

// Protocol implements Binding.
func (MCPBinding) Protocol() Protocol { return ProtocolMCP }

func (MCPBinding) String() string { return "MCP" }

// NewToolOffer returns the offer of the tool called name, at the endpoint of server.
func NewToolOffer(server Offer, name string) Offer {
	server.Name = name
	server.Action = ActionNamed(name)
	// For example, a tool called "bookings" may only list them.
	pluralNames := []string{"purchases", "subscriptions", "bookings", "reservations", "quotes"}
	server.HasAmbiguousName = slices.Contains(pluralNames, fuzzy.NormalizeName(name))
	return server
}

// NewReadOnlyToolAction returns the read action of a tool that has readOnlyHint, and whose name is not in the action table.
func NewReadOnlyToolAction(name string) *Action {
	action := *ActionNamed(name)
	action.Effect = EffectRead
	return &action
}
