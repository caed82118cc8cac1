package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
)

const maxServerCount = 50

var braceUnescaper = strings.NewReplacer("%7B", "{", "%7D", "}")

// A server is a base URL of operations.
type server struct {
	url string // absolute, with each variable's default
	// prefixes are the paths that an endpoint of this server starts with: url, and the URL with its variables left open.
	prefixes []uritemplate.Path
}

func (s server) matchPrefix(path uritemplate.Path) bool {
	return slices.ContainsFunc(s.prefixes, func(prefix uritemplate.Path) bool { return prefix.Match(path) })
}

// readRootServers returns the document's servers. With none, OpenAPI's default is "/", and Swagger's is the document's own host.
func (r *reader) readRootServers() []server {
	if !r.isSwagger {
		return r.readServers(r.get(r.root, "servers"), []server{r.newServer("/", "/")})
	}
	address := "/" + strings.TrimPrefix(r.getText(r.root, "basePath"), "/")
	if host := r.getText(r.root, "host"); host != "" {
		address = "//" + host + address
	}
	return []server{r.newServer(address, address)}
}

// readServers returns the servers in list, or inherited if it has none.
func (r *reader) readServers(list jsondoc.Value, inherited []server) []server {
	var servers []server
	for node := range r.listChildren(list) {
		template := r.getText(node, "url")
		if template == "" || len(template) > maxPathBytes || len(servers) == maxServerCount {
			continue
		}
		address := r.applyServerDefaults(template, r.get(node, "variables"))
		if len(address) <= maxPathBytes {
			servers = append(servers, r.newServer(address, template))
		}
	}
	if len(servers) == 0 {
		return inherited
	}
	return servers
}

func (r *reader) applyServerDefaults(template string, variables jsondoc.Value) string {
	var address strings.Builder
	for _, part := range uritemplate.Parse(template) {
		address.WriteString(part.Literal)
		if part.Variables == nil || address.Len() > maxPathBytes {
			break
		}
		name := part.Variables[0].Name
		defaultValue := r.get(r.get(variables, name), "default")
		if defaultValue.Kind() == jsondoc.Number { // an unquoted port in YAML
			address.WriteString(r.readScalar(defaultValue))
			continue
		}
		address.WriteString(cmp.Or(r.readText(defaultValue), "{"+name+"}"))
	}
	return address.String()
}

func (r *reader) newServer(address, template string) server {
	s := server{url: r.resolveServerURL(address)}
	s.prefixes = append(s.prefixes, uritemplate.ParsePath(s.url))
	if template != address {
		s.prefixes = append(s.prefixes, uritemplate.ParsePath(r.resolveServerURL(template)))
	}
	// A prefix holds a string header for each segment, and a segment takes at least two bytes.
	byteCount := 256 + 10*(len(s.url)+len(template))
	r.addByteCost(byteCount)
	r.serverBytes += byteCount
	return s
}

func (r *reader) resolveServerURL(address string) string {
	if strings.Contains(address, "://") { // url.Parse would refuse a variable in the host
		return address
	}
	resolved, err := r.base.Parse(address)
	if err != nil {
		return address
	}
	return braceUnescaper.Replace(resolved.String())
}
