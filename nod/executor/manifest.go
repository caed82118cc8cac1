package executor

import (
	"context"
	"encoding/json/jsontext"
	"net/http"

	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// A manifestExecutor serves the reads that the manifest itself answers. It sends nothing: the answer is in Result.Plan.Manifest.
type manifestExecutor struct{}

func (manifestExecutor) DescribeInput(_ context.Context, target *pipeline.Target) (pipeline.InputSchema, error) {
	return pipeline.InputSchema{Source: target.Offer.URL, Schema: jsontext.Value(`{"type":"object","properties":{}}`)}, nil
}

func (manifestExecutor) PrepareRequest(_ context.Context, target *pipeline.Target, params pipeline.Params) (pipeline.PreparedRequest, error) {
	request := manifestRequest{preview: pipeline.Preview{Commitment: pipeline.CommitmentRead, URL: target.Offer.URL}}
	if len(params) > 0 {
		request.preview.Warnings = []string{"params were ignored: these are the published hours. For one date and time, give check_capability an at."}
	}
	return request, nil
}

type manifestRequest struct{ preview pipeline.Preview }

func (r manifestRequest) Preview() pipeline.Preview { return r.preview }

func (manifestRequest) SendRequest(context.Context, *http.Client) (*pipeline.Response, error) {
	return &pipeline.Response{}, nil
}
