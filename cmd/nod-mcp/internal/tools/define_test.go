package tools

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"log/slog"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

type sampleCost struct {
	Amount *float64 `json:"amount,omitempty"`
}

type sampleArgs struct {
	Domain string `json:"domain"`
	sampleCost
	Note    string                    `json:"note,omitempty"`
	Offset  int                       `json:"offset,omitzero"`
	DryRun  bool                      `json:"dry_run,omitzero"`
	Domains []string                  `json:"domains,omitempty"`
	Params  map[string]jsontext.Value `json:"params,omitempty"`
}

func decodeSampleArguments(arguments string) (sampleArgs, error) {
	return decodeArguments[sampleArgs](mcp.CallToolRequest{Params: mcp.CallToolParams{RawArguments: []byte(arguments)}})
}

func TestDecodeArgumentsAcceptsClientVariants(t *testing.T) {
	for members, expected := range map[string]string{
		`"amount":null,"note":null,"offset":null,"dry_run":null,"domains":null,"params":null`: ``,
		`"amount":"","note":"","offset":"","dry_run":"","domains":"","params":""`:             ``,
		`"amount":0`:                       `,"amount":0`,
		`"amount":" 120.50 "`:              `,"amount":120.5`,
		`"offset":20.0`:                    `,"offset":20`,
		`"offset":"2e1"`:                   `,"offset":20`,
		`"dry_run":"true"`:                 `,"dry_run":true`,
		`"note":"null"`:                    `,"note":"null"`,
		`"domains":"[\"b.example\"]"`:      `,"domains":["b.example"]`,
		`"params":"{\"q\":\"\"}"`:          `,"params":{"q":""}`,
		`"params":{"id":9007199254740993}`: `,"params":{"id":9007199254740993}`,
	} {
		args, err := decodeSampleArguments(`{"domain":"a.example",` + members + `}`)
		actual, _ := json.Marshal(args)
		if err != nil || string(actual) != `{"domain":"a.example"`+expected+`}` {
			t.Errorf("%s: decoded %s, error %v", members, actual, err)
		}
	}
}

func TestDecodeArgumentsNamesArgumentAndValue(t *testing.T) {
	for arguments, expected := range map[string]string{
		``:                                  `"domain" is required`,
		`{"domain":null}`:                   `"domain" is required`,
		`{"domain":7}`:                      `"domain" must be a string, got 7`,
		`[1]`:                               `must be a JSON object`,
		`{"domain":"a","domain":"b"}`:       `no repeated name`,
		`{"domain":"a","dryrun":true}`:      `unknown argument ["dryrun"]; this tool takes domain, amount, note, offset, dry_run`,
		`{"domain":"a","Dry_Run":null}`:     `unknown argument ["Dry_Run"]`,
		`{"domain":"a","dry_run":"yes"}`:    `"dry_run" must be true or false, got "yes"`,
		`{"domain":"a","amount":"1,200"}`:   `"amount" must be a number, got "1,200"`,
		`{"domain":"a","amount":"NaN"}`:     `"amount" must be a number, got "NaN"`,
		`{"domain":"a","amount":1e999}`:     `"amount" must be a number, got 1e999`,
		`{"domain":"a","offset":1.5}`:       `"offset" must be an integer, got 1.5`,
		`{"domain":"a","params":"[1]"}`:     `"params" must be an object, got "[1]"`,
		`{"domain":"a","domains":["b", 2]}`: `"domains" must be a list, each item a string`,
	} {
		if _, err := decodeSampleArguments(arguments); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: error %v, expected %s", arguments, err, expected)
		}
	}
}

func TestManifestArgumentMayBeTextOrObject(t *testing.T) {
	for _, arguments := range []string{`{"manifest":"{\"a\":1}"}`, `{"manifest":{"a":1}}`} {
		args, err := decodeArguments[validateArgs](mcp.CallToolRequest{Params: mcp.CallToolParams{RawArguments: []byte(arguments)}})
		if err != nil || args.Manifest != `{"a":1}` {
			t.Errorf("%s: decoded %q, error %v", arguments, args.Manifest, err)
		}
	}
}

func TestPanicIsLoggedAndHiddenFromClient(t *testing.T) {
	var log strings.Builder
	service := &ToolService{log: slog.New(slog.NewTextHandler(&log, nil))}
	handler := service.recoverPanics(func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { panic("hunter2") })
	result, err := handler(t.Context(), mcp.CallToolRequest{})
	if err != nil || !result.IsError || strings.Contains(mcp.GetTextFromContent(result.Content[0]), "hunter2") {
		t.Fatalf("result %+v, error %v", result, err)
	}
	if !strings.Contains(log.String(), "hunter2") {
		t.Fatalf("the log lacks the panic: %s", &log)
	}
}
