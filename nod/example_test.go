package nod_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/nodmcp/nod-mcp/nod"
	"github.com/nodmcp/nod-mcp/nod/demo"
)

func Example() {
	// For real sites, nod.Options{} is all that it takes.
	businesses := httptest.NewServer(demo.New("", time.Now))
	client := nod.NewClient(nod.Options{LocalServer: businesses.URL})

	manifest, err := client.Lookup(context.Background(), "demo-restaurant.localhost")
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := manifest.Check(nod.Question{Action: "order_food", Amount: new(200.0)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Answer, verdict.Offer.URL)
	fmt.Println(verdict.Reason)
	businesses.Close()
	// Output:
	// confirm https://demo-restaurant.localhost/api/orders
	// 200 USD is above the 150 USD in agent_policies.require_human_confirmation.purchases_above.
}
