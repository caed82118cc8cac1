package tools

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/nodmcp/nod-mcp/manifests"
	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/report"
)

// resourceCostFactor is the peak memory of sanitizing a manifest, as a multiple of its size.
const resourceCostFactor = 8

// A protocolError is a JSON-RPC error with its own code. mcp-go reports any other error of a handler as an internal one.
type protocolError struct {
	code    int
	message string
}

func newProtocolError(code int, cause error) error {
	return server.NewHandlerError(protocolError{code: code, message: report.FormatError(cause)})
}

func (e protocolError) Error() string { return e.message }

func (e protocolError) JSONRPCError() mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.NewRequestId(nil), e.code, e.message, nil)
}

// newResourceNotFoundError has the code of the revision in use: 2026-07-28 replaced -32002 with -32602.
func newResourceNotFoundError(ctx context.Context, cause error) error {
	if server.IsModernRequest(ctx) {
		return newProtocolError(mcp.INVALID_PARAMS, cause)
	}
	return newProtocolError(mcp.RESOURCE_NOT_FOUND, cause)
}

func newManifestTemplate() mcp.ResourceTemplate {
	return mcp.NewResourceTemplate("nod://{domain}/manifest", "manifest",
		mcp.WithTemplateDescription("A business's NOD manifest, as it publishes it"),
		mcp.WithTemplateMIMEType("application/json"))
}

func (t *ToolService) readManifest(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	domain, err := url.PathUnescape(strings.TrimSuffix(strings.TrimPrefix(uri, "nod://"), "/manifest"))
	if err == nil {
		_, err = model.ParseDomain(domain)
	}
	if err != nil {
		return nil, newResourceNotFoundError(ctx, err)
	}
	manifest, err := t.client.Lookup(ctx, domain)
	if lookupError, found := errors.AsType[*model.LookupError](err); found && lookupError.Absent {
		return nil, newResourceNotFoundError(ctx, err)
	}
	if err != nil {
		return nil, newProtocolError(mcp.INTERNAL_ERROR, err)
	}
	if manifest.Source != model.SourceNOD {
		//nolint:staticcheck // the same sentence as in every tool's error
		err := fmt.Errorf("No NOD manifest found for %s. lookup_nod summarises its %s data", manifest.Domain, manifest.Source)
		return nil, newResourceNotFoundError(ctx, err)
	}
	if err := memorybudget.Reserve(ctx, int64(resourceCostFactor*len(manifest.Raw))); err != nil {
		return nil, err
	}
	contents := mcp.TextResourceContents{URI: uri, MIMEType: "application/json", Text: report.SanitizeDocument(manifest.Raw)}
	// The response may wait for a client that is not reading. It stays counted until the transport has written it.
	return []mcp.ResourceContents{contents}, memorybudget.Suspend(ctx)
}

// domainCompleter offers only the demo domains. The cache's domains would reveal what other callers asked about.
type domainCompleter struct{}

func (domainCompleter) CompleteResourceArgument(
	_ context.Context, _ string, argument mcp.CompleteArgument, _ mcp.CompleteContext,
) (*mcp.Completion, error) {
	domains := slices.DeleteFunc(manifests.Domains(), func(domain string) bool {
		return argument.Name != "domain" || !strings.HasPrefix(domain, argument.Value)
	})
	return &mcp.Completion{Values: domains}, nil
}

func (c domainCompleter) CompletePromptArgument(
	ctx context.Context, name string, argument mcp.CompleteArgument, completeContext mcp.CompleteContext,
) (*mcp.Completion, error) {
	return c.CompleteResourceArgument(ctx, name, argument, completeContext)
}
