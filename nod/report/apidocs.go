package report

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nodmcp/nod-mcp/nod/internal/sanitize"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/openapi"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	maxListedOperations = 80
	maxListedServers    = 5
	maxUnreadPaths      = 20
	// maxCallingActions bounds the actions that are matched against a document's operations.
	maxCallingActions = 100

	shortenedNote = "Examples, responses, optional fields or the deepest parts, marked … or dropped. Required fields are cut last."
)

// APIDocs is a list of an API's operations, one operation in full, or the params of an action.
type APIDocs struct {
	Title      string         `json:"title"`
	URL        string         `json:"url"`
	Servers    []string       `json:"servers,omitempty"`
	Total      int            `json:"total"`
	Note       string         `json:"note,omitempty"`
	Operations []Operation    `json:"operations,omitempty"`
	Data       jsontext.Value `json:"data,omitzero"`
	Notices
}

// An Operation is one line of an API's list.
type Operation struct {
	Method  string `json:"method"`
	Path    string `json:"path"`
	ID      string `json:"id,omitempty"`
	Summary string `json:"summary,omitempty"`
	// Action calls the operation, through the tool CallWith.
	Action   string         `json:"action,omitempty"`
	CallWith model.CallTool `json:"call_with,omitempty"`
}

func newAPIDocs(manifest *model.Manifest, document *openapi.Document, operations []*openapi.Operation, now time.Time) *APIDocs {
	docs := &APIDocs{
		Title: sanitize.Truncate(document.Title, 200), URL: manifest.OpenAPI, Total: len(document.Operations),
		Servers: document.Servers[:min(len(document.Servers), maxListedServers)],
	}
	docs.Warnings = manifest.Warnings(now)
	callers := findCallingActions(manifest, document)
	for _, operation := range operations {
		docs.Operations = append(docs.Operations, Operation{
			Method: operation.Method, Path: operation.Path, ID: operation.ID, Summary: sanitize.Truncate(operation.Summary, 160),
			Action: callers[operation].Name, CallWith: callers[operation].CallWith,
		})
	}
	return docs
}

// findCallingActions returns, for each operation that a tool can call, the first action that does.
func findCallingActions(manifest *model.Manifest, document *openapi.Document) map[*openapi.Operation]model.Entry {
	callers := map[*openapi.Operation]model.Entry{}
	entries, _ := manifest.Entries(maxCallingActions)
	for _, entry := range slices.Backward(entries) {
		if entry.CallWith != "" && entry.Offer.Binding.Protocol() == model.ProtocolREST {
			callers[document.FindByEndpoint(entry.Offer.Binding.String(), entry.Offer.URL)] = entry
		}
	}
	return callers
}

// NewOperationList presents the operations of a manifest's OpenAPI document that match query.
func NewOperationList(manifest *model.Manifest, document *openapi.Document, query string, now time.Time) *APIDocs {
	matches := document.Search(query)
	docs := newAPIDocs(manifest, document, matches[:min(len(matches), maxListedOperations)], now)
	docs.Note = "Give operation (an id, METHOD /path, or an action's name) for its parameters, body and responses."
	if len(matches) == 0 {
		docs.Note = "No operation matches" + textIf(query != "", " every word of the query; try fewer or other words, or no query") + "."
	}
	if len(matches) > maxListedOperations {
		docs.addOmitted("%d more operations; narrow the list with words in query.", len(matches)-maxListedOperations)
	}
	if len(document.UnreadPaths) > 0 {
		docs.addOmitted("%s", describeUnreadPaths(document.UnreadPaths))
	}
	return docs
}

func describeUnreadPaths(paths []openapi.UnreadPath) string {
	var descriptions []string
	for _, path := range paths[:min(len(paths), maxUnreadPaths)] {
		descriptions = append(descriptions, fmt.Sprintf("%.100s (%.100s)", path.Path, path.Reference))
	}
	return fmt.Sprintf("%d unread paths, whose $ref is not in this document: %s%s.",
		len(paths), strings.Join(descriptions, ", "), textIf(len(paths) > maxUnreadPaths, ", …"))
}

// NewOperationDetail presents the operation that name stands for: an operationId, or "METHOD /path".
func NewOperationDetail(manifest *model.Manifest, document *openapi.Document, name string, now time.Time) (*APIDocs, error) {
	operation := document.FindByName(name)
	if operation == nil {
		hint := ""
		if len(document.UnreadPaths) > 0 {
			hint = ". It has " + describeUnreadPaths(document.UnreadPaths)
		}
		return nil, fmt.Errorf("the API has no operation %.100q; list them with no operation, or search them with query%s", name, hint)
	}
	docs := newAPIDocs(manifest, document, []*openapi.Operation{operation}, now)
	docs.setDescription(operation.Describe(maxPayloadBytes))
	if docs.Operations[0].Action == "" {
		docs.Note = "No action calls this operation, so no tool can send it."
	}
	return docs, nil
}

// NewActionInput presents the params of the action in plan.
func NewActionInput(plan *pipeline.Plan, input pipeline.InputSchema, now time.Time) (*APIDocs, error) {
	offer := plan.Verdict.Offer
	docs := &APIDocs{Title: plan.Question.Action, URL: cmp.Or(input.Source, offer.URL), Total: 1}
	docs.Operations = []Operation{
		{Method: offer.Binding.String(), Path: offer.URL, Action: plan.Question.Action, CallWith: plan.Verdict.CallWith},
	}
	docs.Warnings = append(plan.Manifest.Warnings(now), input.Warnings...)
	if len(input.Schema) <= maxPayloadBytes {
		docs.setDescription(input.Schema, true)
		return docs, nil
	}
	schema, err := openapi.ParseSchema(input.Schema)
	if err != nil {
		return nil, fmt.Errorf("could not read the input schema of %.100q: %w", plan.Question.Action, err)
	}
	docs.setDescription(schema.Describe(maxPayloadBytes))
	return docs, nil
}

func (d *APIDocs) setDescription(description jsontext.Value, isComplete bool) {
	d.Data = sanitizeData(description)
	if !isComplete {
		d.addOmitted(shortenedNote)
	}
}

func (d *APIDocs) writeText(w *textWriter) {
	w.writeLine("# ", d.Title, textIf(d.Data == nil, fmt.Sprintf("  (%d operations)", d.Total)))
	w.writeField("- Document", d.URL)
	w.writeField("- Servers", strings.Join(d.Servers, ", "))
	w.writeLine()
	for _, operation := range d.Operations {
		// The action precedes the business's own words, which therefore cannot pass for it.
		w.writeLine("  - ", textIf(operation.Action != "", "["+joinNonEmpty(" ", string(operation.CallWith), operation.Action)+"] "),
			joinNonEmpty(" ", operation.Method, operation.Path, textIf(operation.ID != "", "("+operation.ID+")")),
			textIf(operation.Summary != "", ": "+operation.Summary))
	}
	w.writeLine()
	w.writeField("Detail", string(d.Data))
	w.writeLine(d.Note)
}
