package rest_test

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodmcp/nod-mcp/nod/executor/rest"
	"github.com/nodmcp/nod-mcp/nod/internal/expect"
	"github.com/nodmcp/nod-mcp/nod/internal/fakeweb"
	"github.com/nodmcp/nod-mcp/nod/internal/sample"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

const documentRoute = sample.Host + "/openapi"

// A fixture is a shop, and a Runner that has only the REST executor.
type fixture struct {
	*fakeweb.Web
	*pipeline.Runner
}

func newFixture(t testing.TB, web *fakeweb.Web, keepCartCookies bool, sections ...string) *fixture {
	t.Helper()
	web.Publish(sample.Host, sample.Manifest(append(sections, sample.Open)...))
	client := web.Client()
	executor := rest.NewExecutor(rest.Options{Documents: client, KeepCartCookies: keepCartCookies})
	return &fixture{Web: web, Runner: pipeline.NewRunner(client, pipeline.Options{
		Executors: map[model.Protocol]pipeline.Executor{model.ProtocolREST: executor},
		Receipts:  &receipt.Store{Path: t.TempDir() + "/receipts.jsonl"},
	})}
}

func parseParams(text string) (params pipeline.Params) {
	if err := json.Unmarshal([]byte(text), &params); err != nil {
		panic(err)
	}
	return params
}

func newCall(action, params string) pipeline.Call {
	return pipeline.Call{Domain: sample.Host, Action: action, Params: parseParams(params)}
}

type approvingApprover struct{}

func (approvingApprover) RequestApproval(context.Context, *pipeline.Prompt) (pipeline.Approval, error) {
	return pipeline.Approval{AnsweredAt: time.Now()}, nil
}

// A staticDocument is a rest.DocumentSource that needs no server.
type staticDocument struct{ *openapi.Document }

func (d staticDocument) GetOpenAPIDocument(context.Context, *http.Client, *model.Manifest, bool) (*openapi.Document, error) {
	return d.Document, nil
}

// A requestCase is an endpoint of the sample shop, and optionally the OpenAPI document that describes it.
type requestCase struct {
	action   string // place_order if empty
	endpoint string // such as "POST /orders/{id}"
	document string
	offer    model.Endpoint
}

// newPreparer returns a function that prepares the case's request without any I/O.
func (c requestCase) newPreparer() func(params pipeline.Params) (pipeline.Preview, error) {
	method, path, _ := strings.Cut(c.endpoint, " ")
	action := model.ActionNamed(cmp.Or(c.action, "place_order"))
	offer := &model.Offer{Action: action, Endpoint: c.offer}
	offer.URL = "https://" + sample.Host + path
	offer.Binding = model.RESTBinding{Method: method}
	target := &pipeline.Target{Manifest: &model.Manifest{Domain: expect.Must(model.ParseDomain(sample.Host))}, Action: action, Offer: offer}
	target.HTTP = &http.Client{}
	target.OpenRelated = func(context.Context, string) (*pipeline.Target, error) { return target, nil }
	var options rest.Options
	if c.document != "" {
		target.Manifest.OpenAPI = "https://" + documentRoute
		options.Documents = staticDocument{expect.Must(openapi.Parse(context.Background(), []byte(c.document), target.Manifest.OpenAPI))}
	}
	executor := rest.NewExecutor(options)
	return func(params pipeline.Params) (pipeline.Preview, error) {
		request, err := executor.PrepareRequest(context.Background(), target, params)
		if err != nil {
			return pipeline.Preview{}, err
		}
		return request.Preview(), nil
	}
}

// formatRequest returns the request's path and query, headers and body, separated by " | ", or else its error.
func (c requestCase) formatRequest(params string) string {
	preview, err := c.newPreparer()(parseParams(params))
	if err != nil {
		return "error: " + err.Error()
	}
	parts := []string{strings.TrimPrefix(preview.URL, "https://"+sample.Host)}
	for _, name := range slices.Sorted(maps.Keys(preview.Header)) {
		parts = append(parts, name+": "+preview.Header.Get(name))
	}
	if preview.Body != nil {
		parts = append(parts, string(preview.Body))
	}
	return strings.Join(parts, " | ")
}

// newDocumentedCase returns an endpoint whose OpenAPI 3.1 operation has the given members.
func newDocumentedCase(endpoint, members string) requestCase {
	method, path, _ := strings.Cut(endpoint, " ")
	path, _, _ = strings.Cut(strings.Replace(path, "{?", "?", 1), "?")
	document := `{"openapi":"3.1.0","paths":{"` + path + `":{"` + strings.ToLower(method) + `":{` + members + `}}}}`
	return requestCase{endpoint: endpoint, document: document}
}

func buildBody(mediaType, content string) string {
	return `"requestBody":{"required":true,"content":{"` + mediaType + `":` + content + `}}`
}
