package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/nodmcp/nod-mcp/cmd/nod-mcp/internal/tools"
)

type compareCommand struct {
	Action    string   `arg:"" help:"Such as order_food or search."`
	Arguments []string `arg:"" name:"domain" help:"Up to 50. Add name=value params, such as query=shirt, to run the read at each."`
	At        string   `placeholder:"TIME" help:"Also say whether each is open then, such as 2027-03-05T20:00."`
	cost
	output
}

func (c *compareCommand) Run(s *settings) error {
	domains, pairs := splitCompareArguments(c.Arguments)
	params, err := parseParams(pairs, func() []string { return []string{"query"} })
	if err != nil {
		return err
	}
	var reportProgress func(doneCount, totalCount int)
	if isTerminal(os.Stderr) {
		reportProgress = printProgress
	}
	args := tools.CompareArgs{Domains: domains, Action: c.Action, Cost: tools.Cost(c.cost), At: c.At, Params: params}
	return c.printView(s.newToolService(tools.ModeUser).Compare(context.Background(), args, reportProgress))
}

// splitCompareArguments tells name=value from a domain. A URL such as shop.example/?page=2 has a dot before its "=".
func splitCompareArguments(arguments []string) (domains, pairs []string) {
	for _, argument := range arguments {
		if name, _, hasValue := strings.Cut(argument, "="); hasValue && !strings.Contains(name, ".") {
			pairs = append(pairs, argument)
		} else {
			domains = append(domains, argument)
		}
	}
	return domains, pairs
}

// printProgress rewrites one line of the terminal, and erases it at the end.
func printProgress(doneCount, totalCount int) {
	line := fmt.Sprintf("Checked %d of %d", doneCount, totalCount)
	if doneCount == totalCount {
		line = strings.Repeat(" ", len(line))
	}
	fmt.Fprint(os.Stderr, line, "\r")
}
