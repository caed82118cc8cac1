// Package shoptest runs shopping calls through the real pipeline, against stores on a fakeweb.Web.
package shoptest

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

// Host is the domain that Query and Perform call.
const Host = "shop.example"

// A Fixture is a web with a runner, and a person who approves every prompt.
type Fixture struct {
	*fakeweb.Web
	Runner       *pipeline.Runner
	Prompts      []*pipeline.Prompt // those that the person was shown
	ReceiptsPath string
	t            testing.TB
}

// New returns a fixture with no store. Every host's credential is the demo's.
func New(t testing.TB, options executor.Options) *Fixture {
	web := fakeweb.New(t)
	receiptsPath := filepath.Join(t.TempDir(), "receipts.jsonl")
	runner := pipeline.NewRunner(web.Client(), pipeline.Options{
		Executors:      executor.NewExecutors(options),
		Receipts:       &receipt.Store{Path: receiptsPath},
		DemoCredential: func(string) string { return demo.Credential },
	})
	return &Fixture{Web: web, Runner: runner, ReceiptsPath: receiptsPath, t: t}
}

// FormatProfile returns a UCP profile with every capability, whose endpoint is /ucp.
func FormatProfile(revision, transport string) string {
	const profile = `{"ucp":{"version":%q,"services":{"dev.ucp.shopping":[{"transport":%q,"endpoint":"/ucp"}]},"capabilities":{
		"dev.ucp.shopping.catalog.search":[{}],"dev.ucp.shopping.catalog.lookup":[{}],"dev.ucp.shopping.cart":[{}],
		"dev.ucp.shopping.checkout":[{}],"dev.ucp.shopping.order":[{}]}}}`
	return fmt.Sprintf(profile, revision, transport)
}

// ServeProfile publishes the profile of FormatProfile at host.
func (f *Fixture) ServeProfile(host, revision, transport string) {
	f.ServeJSON(host+"/.well-known/ucp", FormatProfile(revision, transport))
}

// ServeJSON gives "host/path" a fixed 200 response.
func (f *Fixture) ServeJSON(hostAndPath, body string, headers ...string) {
	f.Serve(hostAndPath, http.StatusOK, body, append(headers, "Content-Type: application/json")...)
}

// ParseParams decodes a JSON object of params.
func ParseParams(object string) pipeline.Params {
	var params pipeline.Params
	err := json.Unmarshal([]byte(object), &params)
	return expect.Must(params, err)
}

// Query carries out a read at Host. params is a JSON object.
func (f *Fixture) Query(action, params string) (*pipeline.Result, error) {
	return f.Runner.Query(f.t.Context(), pipeline.Call{Domain: Host, Action: action, Params: ParseParams(params)})
}

// Perform carries out a write at Host. params is a JSON object.
func (f *Fixture) Perform(action, params string) (*pipeline.Result, error) {
	return f.Runner.Perform(f.t.Context(), pipeline.Call{Domain: Host, Action: action, Params: ParseParams(params)}, f)
}

// RequestApproval implements pipeline.Approver.
func (f *Fixture) RequestApproval(_ context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	f.Prompts = append(f.Prompts, prompt)
	return pipeline.Approval{}, nil
}

// GetLastBody returns the body of the last request whose "host/path?query" holds part.
func (f *Fixture) GetLastBody(part string) string {
	requests := f.ListRequests(part)
	if len(requests) == 0 {
		f.t.Fatalf("no request for %s", part)
	}
	return requests[len(requests)-1].Body
}
