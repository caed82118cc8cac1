package pipeline_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/demo"
	"github.com/nodmcp/nod-mcp/nod/executor"
	"github.com/nodmcp/nod-mcp/nod/executor/rest"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
	"github.com/nodmcp/nod-mcp/nod/receipt"
)

// printingApprover approves everything. A real Approver shows the prompt to a person, and returns an error unless they agree.
type printingApprover struct{}

func (printingApprover) RequestApproval(_ context.Context, prompt *pipeline.Prompt) (pipeline.Approval, error) {
	fmt.Println("Approve", prompt.Preview.Method, prompt.Preview.URL)
	return pipeline.Approval{}, nil
}

func ExampleRunner_Perform() {
	businesses := httptest.NewServer(demo.New("", time.Now))
	directory, err := os.MkdirTemp("", "nod-example")
	if err != nil {
		log.Fatal(err)
	}

	client := nod.NewClient(nod.Options{LocalServer: businesses.URL})
	runner := pipeline.NewRunner(client, pipeline.Options{
		Executors: executor.NewExecutors(executor.Options{REST: rest.Options{Documents: client}}),
		Receipts:  &receipt.Store{Path: filepath.Join(directory, "receipts.jsonl")},
		// For real businesses, set Credentials to an *auth.Store instead.
		DemoCredential: demo.GetCredential,
	})
	result, err := runner.Perform(context.Background(), pipeline.Call{
		Domain: "demo-restaurant.localhost",
		Action: "order_food",
		Amount: new(12.0),
		Params: pipeline.Params{"items": jsontext.Value(`[{"item_id": "sesame-noodles", "quantity": 1}]`)},
	}, printingApprover{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Outcome, result.Response.Status)

	businesses.Close()
	_ = os.RemoveAll(directory)
	// Output:
	// Approve POST https://demo-restaurant.localhost/api/orders
	// done 201
}
