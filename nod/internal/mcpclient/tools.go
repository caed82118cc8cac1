package mcpclient

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const (
	toolListLifetime = 5 * time.Minute
	maxPageCount     = 100
)

// A Tool is the part of a tool's definition that decides how to call it. It has no description, which may hold instructions to a model.
type Tool struct {
	Name        string         `json:"name"`
	InputSchema jsontext.Value `json:"inputSchema"`
	// The hints stay raw, so that one tool's malformed hint does not make the whole list unreadable.
	Annotations struct {
		ReadOnlyHint    jsontext.Value `json:"readOnlyHint"`
		DestructiveHint jsontext.Value `json:"destructiveHint"`
	} `json:"annotations"`
}

// IsMarkedReadOnly reports whether the tool has readOnlyHint true.
func (t *Tool) IsMarkedReadOnly() bool { return t.Annotations.ReadOnlyHint.Kind() == 't' }

// IsMarkedWrite reports whether the tool has readOnlyHint false or, without that hint, destructiveHint true.
// A hint that is not a boolean counts as the stricter value.
func (t *Tool) IsMarkedWrite() bool {
	if isGiven(t.Annotations.ReadOnlyHint) {
		return !t.IsMarkedReadOnly()
	}
	return isGiven(t.Annotations.DestructiveHint) && t.Annotations.DestructiveHint.Kind() != 'f'
}

// A CacheMode says when ListTools may return a cached list.
type CacheMode uint8

const (
	// UseCache returns a list that is under five minutes old.
	UseCache CacheMode = iota
	// VerifySession does so only for a stateless server. Elsewhere it sends a request, which replaces an expired session.
	VerifySession
)

type toolList struct {
	tools     []Tool
	byteCount int
	listedAt  time.Time
}

// ListTools returns all the server's tools, which the caller must not modify. It starts a session if none is cached.
// A failure reply is a *ReplyError.
func (c *Client) ListTools(ctx context.Context, httpClient *http.Client, server Server, mode CacheMode) ([]Tool, error) {
	sessions := c.getSessions()
	cached, isCached := sessions.GetIfPresent(server)
	isFresh := time.Since(cached.toolList.listedAt) < toolListLifetime
	if isFresh && (mode == UseCache || cached.id == "") {
		return cached.toolList.tools, nil
	}
	if !isCached {
		if _, err := c.replaceSession(ctx, httpClient, server, toolList{}); err != nil {
			return nil, err
		}
	}
	list, err := c.fetchToolList(ctx, httpClient, server)
	if err != nil {
		sessions.Invalidate(server) // the next call starts afresh, whatever was wrong with this session
		return nil, fmt.Errorf("cannot list the tools: %w", err)
	}
	if current, isCached := sessions.GetIfPresent(server); isCached {
		current.toolList = list
		sessions.Set(server, current)
	}
	return list.tools, nil
}

func (c *Client) fetchToolList(ctx context.Context, httpClient *http.Client, server Server) (toolList, error) {
	list := toolList{listedAt: time.Now()}
	request := rpcRequest{method: mcp.MethodToolsList}
	for range maxPageCount {
		reply, err := c.sendInSession(ctx, httpClient, server, request)
		if err != nil {
			return toolList{}, err
		}
		if reply.rawResult == nil {
			return toolList{}, &ReplyError{Reply: reply}
		}
		page := reply.rawResult
		var tools boundedList[Tool]
		if err := unmarshalLeniently(page.Tools, &tools); err != nil && page.Tools != nil {
			return toolList{}, fmt.Errorf("the result is not valid: %w", err)
		}
		list.tools = append(list.tools, tools...)
		list.byteCount += len(page.Tools)
		if len(list.tools) > maxListLength || list.byteCount > maxStreamBytes {
			return toolList{}, fmt.Errorf("the list is larger than the limit of %d tools or %d MiB", maxListLength, maxStreamBytes>>20)
		}
		if page.NextCursor == "" {
			return list, nil
		}
		request.params.Cursor = page.NextCursor
	}
	return toolList{}, fmt.Errorf("the list is longer than the limit of %d pages", maxPageCount)
}
