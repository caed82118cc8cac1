package main

import (
	"fmt"

	"github.com/nodmcp/nod-mcp/nod/report"
)

type output struct {
	JSON bool `name:"json" help:"Print the structured form."`
}

func (o output) printResult(result report.Result) error {
	if o.JSON {
		result.Text = string(result.JSON)
	}
	_, err := fmt.Println(result.Text)
	return err
}

func (o output) printView(view report.View, err error) error {
	if err != nil {
		return err
	}
	return o.printResult(report.Render(view))
}

type cost struct {
	Amount   *float64 `placeholder:"N" help:"What it would cost."`
	Currency string   `placeholder:"C" help:"The amount's currency, such as USD."`
}
