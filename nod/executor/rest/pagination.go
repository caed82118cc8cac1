package rest

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/httpbody"
	"github.com/nodmcp/nod-mcp/nod/internal/jsondoc"
	"github.com/nodmcp/nod-mcp/nod/internal/uritemplate"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

const (
	pagePrefix = "This is one page of several. "
	// maxLinkBytes bounds a next page's URL or cursor, which is useless if it is cut.
	maxLinkBytes = 1500
)

// A pager works out how to get the page that follows the response to a request.
type pager struct {
	offer   *model.Offer
	address *url.URL // of the request
}

// addNextPage sets response.NextPage from its Link header or, where the manifest declares pagination, from its body.
func addNextPage(response *pipeline.Response, offer *model.Offer, address *url.URL) {
	p := pager{offer: offer, address: address}
	if link := httpbody.FindLink(response.Header, "next"); link != "" {
		response.NextPage = p.describeLink(link, response.URL)
		return
	}
	// A Link header with earlier pages and no next one marks the last page.
	if offer.Pagination != nil && cmp.Or(httpbody.FindLink(response.Header, "prev"), httpbody.FindLink(response.Header, "first")) == "" {
		p.readBody(response)
	}
}

// describeLink says which params lead to link, which is relative to the response's URL.
func (p pager) describeLink(link, responseURL string) string {
	base, err := url.Parse(responseURL)
	var next *url.URL
	if err == nil {
		next, err = base.Parse(link)
	}
	if err != nil || len(link) > maxLinkBytes {
		return pagePrefix + "The link to the next one is not a usable URL."
	}
	nextPath := uritemplate.ParsePath(next.String())
	changes := p.listQueryChanges(next)
	endpointPath := uritemplate.ParsePath(p.offer.URL)
	currentPath := uritemplate.ParsePath(p.address.String())
	isEndpoint := endpointPath.Match(nextPath) && len(currentPath) == len(nextPath)
	if isEndpoint {
		for index, segment := range endpointPath {
			if name := uritemplate.GetVariableName(segment); name != "" && nextPath[index] != currentPath[index] {
				changes[name] = []string{nextPath[index]}
			}
		}
	}
	isRedirectTarget := slices.Equal(uritemplate.ParsePath(responseURL), nextPath)
	if len(changes) == 0 || (!isEndpoint && !isRedirectTarget) {
		return pagePrefix + "The next is at " + next.String() + ", which params cannot reach."
	}
	return describeParamChanges(changes)
}

// listQueryChanges returns the query parameters of next that differ from the request's, by the name of their param.
func (p pager) listQueryChanges(next *url.URL) url.Values {
	paramNames := map[string]string{}
	for _, part := range uritemplate.Parse(p.offer.URL) {
		if key := findQueryKey(part); key != "" {
			paramNames[key] = part.Variables[0].Name
		}
	}
	current := p.address.Query()
	changes := url.Values{}
	for key, values := range next.Query() {
		if !slices.Equal(current[key], values) {
			changes[cmp.Or(paramNames[key], key)] = values
		}
	}
	return changes
}

func describeParamChanges(changes url.Values) string {
	params := pipeline.Params{}
	for name, values := range changes {
		params[name], _ = json.Marshal(values, jsontext.AllowInvalidUTF8(true)) // strings always marshal
		if len(values) == 1 {
			params[name] = params[name][1 : len(params[name])-1]
		}
	}
	text, _ := json.Marshal(params, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return pagePrefix + "For the next, repeat the call with " + string(text) + " added to its params."
}

// readBody looks for the next page in a response of an endpoint whose manifest declares pagination.
// NOD defines only the type and the page size, so the names in the body and of the params are conventions.
func (p pager) readBody(response *pipeline.Response) {
	declaration, _ := jsondoc.Parse([]byte(p.offer.Pagination.JSON)) // absent if it is not JSON
	kind := strings.ToLower(declaration.Get("type").Text())
	pageSize, _ := declaration.Get("page_size").Float()
	root, _ := jsondoc.Parse(response.Body)
	next := findPageMember(root, "nextcursor", "nextpagetoken", "nexttoken", "nextpage", "nextoffset", "nexturl", "nextpageurl", "next")
	hasMore := findPageMember(root, "hasmore", "hasnext", "hasnextpage")
	itemCount := countItems(root)
	nextText := formatContent(cmp.Or(next.Get("href"), next, findPageMember(root, "endcursor")), "")
	hasNextText := nextText != "" && nextText != "null" && !next.True() && len(nextText) <= maxLinkBytes
	isLink := strings.HasPrefix(nextText, "https://") || (strings.IndexAny(nextText, "/?") == 0 && strings.Contains(nextText, "?"))
	isLastPage := hasMore.False() || next.False() || (next.Exists() && isBlank(next) && !hasMore.True())
	switch {
	case kind == "none" || isLastPage:
	case isLink:
		response.NextPage = p.describeLink(nextText, response.URL)
	case hasNextText:
		response.NextPage = describeParamChanges(url.Values{selectPageParam(next, kind): {nextText}})
	case root.Exists() && float64(itemCount) < max(pageSize, 1) && !hasMore.True() && !next.True():
		warning := fmt.Sprintf("The manifest declares pagination (%.200s). With %d items, this is probably the last page.",
			declaration.Raw(), itemCount)
		response.Warnings = append(response.Warnings, warning)
	default:
		response.NextPage = p.describeCounter(kind, itemCount)
	}
}

// describeCounter advances a page number or an offset, where the response names no next page.
func (p pager) describeCounter(kind string, itemCount int) string {
	query := p.address.Query()
	switch {
	case strings.Contains(kind, "offset") && itemCount > 0:
		offset, _ := strconv.Atoi(query.Get("offset")) // 0 if absent
		return describeParamChanges(url.Values{"offset": {strconv.Itoa(offset + itemCount)}})
	case strings.Contains(kind, "page") && !strings.Contains(kind, "token"):
		page, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
		return describeParamChanges(url.Values{"page": {strconv.Itoa(page + 1)}})
	}
	return fmt.Sprintf("%sThe manifest declares pagination (%.200s): for the next page, add the response's cursor to params. "+
		"read_api_docs gives the param's name.", pagePrefix, p.offer.Pagination.JSON)
}

// selectPageParam returns the param that takes the value of the member next: "cursor" for next_cursor, "pageToken" for nextPageToken.
func selectPageParam(next jsondoc.Value, kind string) string {
	name := ""
	if next.Exists() {
		name = strings.TrimLeft(next.Name()[min(len("next"), len(next.Name())):], "_-")
	}
	if name != "" {
		return strings.ToLower(name[:1]) + name[1:]
	}
	if kind == "offset" || kind == "page" {
		return kind
	}
	return "cursor"
}

// findPageMember returns the first member with one of the normalized names, at the top level or in an object about paging.
func findPageMember(root jsondoc.Value, names ...string) jsondoc.Value {
	objects := []jsondoc.Value{root}
	for member := range root.Members() {
		if slices.Contains([]string{"pagination", "paging", "pageinfo", "meta", "links", "cursor"}, fuzzy.NormalizeName(member.Name())) {
			objects = append(objects, member)
		}
	}
	for _, object := range objects {
		for member := range object.Members() {
			if slices.Contains(names, fuzzy.NormalizeName(member.Name())) {
				return member
			}
		}
	}
	return jsondoc.Value{}
}

// countItems returns the length of a list, or of an object's longest list.
func countItems(value jsondoc.Value) int {
	count := 0
	for child := range value.Children() {
		switch {
		case value.Kind() == jsondoc.Array:
			count++
		case isCollection(child):
			count = max(count, countItems(child))
		}
	}
	return count
}
