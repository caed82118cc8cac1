package model

// A Protocol names the executor that carries out an offer.
type Protocol string

// The protocols.
const (
	ProtocolNone        Protocol = "" // no tool can carry out the offer
	ProtocolREST        Protocol = "rest"
	ProtocolMCP         Protocol = "mcp"
	ProtocolUCP         Protocol = "ucp"
	ProtocolWooCommerce Protocol = "woocommerce"
	ProtocolManifest    Protocol = "manifest"
)

// A Binding says how an offer is carried out at its URL.
type Binding interface {
	Protocol() Protocol
	// String is the method that a verdict shows, such as POST or MCP. It may be empty.
	String() string
}

// A RESTBinding is one HTTP request.
type RESTBinding struct{ Method string }

// A ManifestBinding is a read that the manifest itself answers, such as opening hours. It needs no request.
type ManifestBinding struct{}

// A HumanBinding is a page, an email address or a phone number for a person.
type HumanBinding struct{}

// Protocol implements Binding.
func (RESTBinding) Protocol() Protocol { return ProtocolREST }

// Protocol implements Binding.
func (ManifestBinding) Protocol() Protocol { return ProtocolManifest }

// Protocol implements Binding.
func (HumanBinding) Protocol() Protocol { return ProtocolNone }

func (b RESTBinding) String() string   { return b.Method }
func (ManifestBinding) String() string { return "" }
func (HumanBinding) String() string    { return "" }
