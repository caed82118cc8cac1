package main

import (
	"fmt"
	"strings"
)

// A toolCase is one call, as a tool and as a command. See inputSize for the placeholders.
type toolCase struct {
	label, tool, arguments, command, expected string
	isLocalOnly                               bool // the HTTP server has no such tool
}

var toolCases = []toolCase{
	{tool: "check_capability", arguments: `{"domain":"SITE","action":"order_food"}`, command: "check SITE order_food", expected: "YES"},
	{tool: "lookup_nod", arguments: `{"domain":"SITE"}`, command: "lookup SITE", expected: "Noodle House"},
	{
		tool: "lookup_nod", label: ", home page", expected: "Corner Bakery",
		arguments: `{"domain":"page.SITE","refresh":true}`, command: "lookup page.SITE",
	},
	{
		tool: "compare_businesses", expected: "shop1.",
		arguments: `{"domains":[SHOP_LIST],"action":"search"}`, command: "compare search SHOP_ARGUMENTS",
	},
	{
		tool: "compare_businesses", label: ", params", expected: "Trail shirt 0",
		arguments: `{"domains":[SHOP_LIST],"action":"search","params":{"query":"shirt"}}`,
		command:   "compare search SHOP_ARGUMENTS query=shirt",
	},
	{
		tool: "query_business", label: ", REST", expected: "Dish 0",
		arguments: `{"domain":"SITE","action":"search","params":{"q":"dish"}}`, command: "query SITE search q=dish",
	},
	{
		tool: "query_business", label: ", shop", expected: "Trail shirt 9",
		arguments: `{"domain":"shop.SITE","action":"search","params":{"query":"shirt"}}`, command: "query shop.SITE search query=shirt",
	},
	{
		tool: "read_api_docs", expected: "item_id",
		arguments: `{"domain":"SITE","operation":"order_food"}`, command: "docs SITE --operation order_food",
	},
	{tool: "validate_nod", arguments: `{"domain":"SITE"}`, command: "validate SITE", expected: "is valid"},
	{
		tool: "perform_action", isLocalOnly: true, expected: "ORD-1",
		arguments: `{"domain":"SITE","action":"order_food","amount":12,"params":{"items":[{"item_id":"dish-SERIAL","quantity":1}]}}`,
		command:   `perform SITE order_food --amount 12 items=[{"item_id":"dish-SERIAL","quantity":1}]`,
	},
	{tool: "list_receipts", isLocalOnly: true, arguments: `{"domain":"SITE"}`, command: "receipts SITE --limit 20", expected: "order_food"},
}

type inputSize struct {
	title     string
	domain    string // replaces SITE
	shopCount int    // of the domains that replace SHOP_LIST and SHOP_ARGUMENTS
	callCount int
}

// measureTools times each tool through each interface. The two servers keep their caches; a command starts with none.
func (b *bench) measureTools() {
	const commandCount = 5
	const rowFormat = "%-28s %9s %9s %9s\n"
	stdio := startStdioServer(b.newCommand(b.origin.listSettings(), b.program))
	defer stdio.stopProcess()
	server := b.startHTTPServer()
	defer server.stopProcess()
	web, connection := server.openConnection()
	defer connection.Close()

	for _, size := range []inputSize{
		{title: "Small inputs, ms", domain: smallSite, shopCount: 2, callCount: 200},
		{title: "Large inputs, ms", domain: largeSite, shopCount: 50, callCount: 10},
	} {
		fmt.Printf("\n"+rowFormat, size.title, "stdio", "HTTP", "command")
		placeholders := size.newReplacer()
		for _, c := range toolCases {
			arguments := placeholders.Replace(c.arguments)
			stdioCell := formatLatency(size.callCount, func() { stdio.callTool(c.tool, arguments, c.expected) })
			httpCell := "-"
			if !c.isLocalOnly {
				httpCell = formatLatency(size.callCount, func() { web.callTool(c.tool, arguments, c.expected) })
			}
			commandCell := formatLatency(commandCount, func() { b.runCommand(placeholders.Replace(c.command), c.expected) })
			fmt.Printf(rowFormat, c.tool+c.label, stdioCell, httpCell, commandCell)
		}
	}
}

func (s inputSize) newReplacer() *strings.Replacer {
	shops := make([]string, s.shopCount)
	for index := range shops {
		shops[index] = fmt.Sprintf("shop%d.example", index)
	}
	return strings.NewReplacer("SITE", s.domain, "SHOP_LIST", `"`+strings.Join(shops, `","`)+`"`, "SHOP_ARGUMENTS", strings.Join(shops, " "))
}

func (b *bench) runCommand(commandLine, expected string) {
	command := b.newCommand(b.origin.listSettings(), append([]string{b.program}, strings.Fields(insertSerial(commandLine))...)...)
	output, err := command.CombinedOutput()
	requireOutput(command, output, err, expected)
}

func formatLatency(callCount int, call func()) string {
	return fmt.Sprintf("%.2f", toMilliseconds(measureLatency(callCount, call)))
}
