package nod

import (
	"context"
	"fmt"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/internal/safehttp"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
)

// GetOpenAPIDocument returns the document that manifest links to, from the client's cache or else through httpClient.
// It does not check the verdict on get_docs: pipeline.Runner.Read does, and supplies httpClient.
func (c *Client) GetOpenAPIDocument(
	ctx context.Context, httpClient *http.Client, manifest *Manifest, revalidate bool,
) (*openapi.Document, error) {
	request := ResourceRequest{
		Manifest: manifest, URL: manifest.OpenAPI, Accept: "application/json, application/yaml, */*;q=0.1",
		MaxBytes: openapi.MaxDocumentBytes, Revalidate: revalidate,
	}
	document, err := c.GetResource(ctx, httpClient, request, func(ctx context.Context, file *model.Document) (*openapi.Document, error) {
		return openapi.Parse(ctx, file.Body, file.URL)
	})
	if err != nil {
		return nil, fmt.Errorf("could not read the OpenAPI document at %.300s: %w", request.URL, safehttp.StripURL(err))
	}
	return document, nil
}
