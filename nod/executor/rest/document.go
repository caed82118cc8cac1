package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	// maxDocumentWait bounds how long a request waits for the OpenAPI document that describes it.
	maxDocumentWait = 3 * time.Second
	// documentRetryDelay is how long requests do without a document that could not be read.
	documentRetryDelay = 5 * time.Minute
)

// A DocumentSource fetches and caches the OpenAPI documents that manifests link to. A *nod.Client is one.
type DocumentSource interface {
	GetOpenAPIDocument(ctx context.Context, client *http.Client, manifest *model.Manifest, revalidate bool) (*openapi.Document, error)
}

type documentKey struct {
	business model.Domain
	url      string
}

// A documentFailure is why a document could not be read. As a transport, it fails each request without sending it.
type documentFailure struct {
	cause   error
	retryAt time.Time
}

func (f documentFailure) RoundTrip(*http.Request) (*http.Response, error) { return nil, f.cause }

// findOperation returns the OpenAPI operation of target's endpoint. It is nil, with no error, if there is no document
// or the document does not have it.
func (e *Executor) findOperation(ctx context.Context, target *pipeline.Target) (*openapi.Operation, error) {
	if target.Manifest.OpenAPI == "" || e.options.Documents == nil {
		return nil, nil //nolint:nilnil // having no operation is no failure
	}
	document, err := e.fetchDocument(ctx, target)
	if err != nil {
		return nil, err
	}
	return document.FindByEndpoint(target.Offer.Binding.String(), target.Offer.URL), nil
}

// fetchDocument gets the OpenAPI document on behalf of another action, which must keep most of its timeout.
func (e *Executor) fetchDocument(callContext context.Context, target *pipeline.Target) (*openapi.Document, error) {
	timeout := maxDocumentWait
	if deadline, hasDeadline := callContext.Deadline(); hasDeadline {
		timeout = min(timeout, time.Until(deadline)/3).Round(time.Millisecond)
	}
	ctx, cancel := context.WithTimeoutCause(callContext, timeout, fmt.Errorf("no answer within %s", timeout))
	defer cancel()
	docsTarget, err := target.OpenRelated(ctx, "get_docs")
	if refusal, isRefusal := errors.AsType[*pipeline.RequestRefusedError](err); isRefusal {
		err = refusal.Cause
	}
	if err != nil {
		return nil, fmt.Errorf("the OpenAPI document was not requested: %w", err)
	}
	// The caller that runs a shared fetch stays until it ends, so the fetch needs a limit of its own, just after the context's.
	client := *docsTarget.HTTP
	client.Timeout = timeout + timeout/10
	key := documentKey{business: target.Manifest.Domain, url: target.Manifest.OpenAPI}
	failure := e.documentFailures.getValue(key)
	hasFailedRecently := time.Now().Before(failure.retryAt)
	if hasFailedRecently {
		// The cache still answers if read_api_docs, which waits longer, has read the document since.
		client.Transport = failure
	}
	document, err := e.options.Documents.GetOpenAPIDocument(ctx, &client, target.Manifest, false)
	if err != nil && !hasFailedRecently && callContext.Err() == nil {
		failure.cause = errors.New(sanitize.Truncate(cmp.Or(errors.Unwrap(err), err).Error(), 500))
		failure.retryAt = time.Now().Add(documentRetryDelay)
		e.documentFailures.updateValue(key, func(documentFailure) documentFailure { return failure })
	}
	return document, err
}
