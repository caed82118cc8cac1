package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/internal/fuzzy"
	"github.com/nodmcp/nod-mcp/nod/internal/mcpclient"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// maxQuotedNameCount limits the names in one error or warning.
const maxQuotedNameCount = 50

// listTools returns the tools of the target's server. An authorization failure names the login command.
func (e *Executor) listTools(ctx context.Context, target *pipeline.Target, mode mcpclient.CacheMode) ([]mcpclient.Tool, error) {
	tools, err := e.client.ListTools(ctx, target.HTTP, identifyServer(target), mode)
	replyError, hasReply := errors.AsType[*mcpclient.ReplyError](err)
	if !hasReply {
		return tools, err
	}
	if status := replyError.Reply.HTTP.Status; status != http.StatusUnauthorized && status != http.StatusForbidden {
		return nil, err
	}
	scheme := target.Offer.Authentication
	takesKey := scheme == "api_key" || scheme == "bearer"
	if target.CredentialID == "" && (takesKey || scheme == "oauth2") {
		return nil, err // the Runner adds why there is no credential, with the login command
	}
	command := "nod-mcp login " + target.Manifest.Domain.String()
	if !takesKey {
		command += " --oauth"
	}
	return nil, fmt.Errorf("%w. Its credential is missing, expired or revoked: ask the user to run `%s` in a terminal", err, command)
}

// findTool returns the tool that carries out the target's offer.
func (e *Executor) findTool(ctx context.Context, target *pipeline.Target, mode mcpclient.CacheMode) (*mcpclient.Tool, error) {
	tools, err := e.listTools(ctx, target, mode)
	if err != nil {
		return nil, err
	}
	return selectTool(tools, target.Offer)
}

// selectTool returns the tool with the offer's listed name, or else the one tool whose name is an alias of the offer's action.
func selectTool(tools []mcpclient.Tool, offer *model.Offer) (*mcpclient.Tool, error) {
	isAlias := func(tool *mcpclient.Tool) bool {
		// For example, a read-only tool called "order" does not place one, and its success would be a false "done".
		isContradicted := offer.Action.Effect != model.EffectRead && tool.IsMarkedReadOnly()
		candidate := model.NewToolOffer(model.Offer{}, tool.Name)
		return candidate.Action.Name == offer.Action.Name && !candidate.HasAmbiguousName && !isContradicted
	}
	matchers := []func(*mcpclient.Tool) bool{
		func(tool *mcpclient.Tool) bool { return tool.Name == offer.Name },
		func(tool *mcpclient.Tool) bool { return fuzzy.IsSameName(tool.Name, offer.Name) },
		func(tool *mcpclient.Tool) bool {
			return fuzzy.IsSameName(tool.Name, offer.Action.Name) && isAlias(tool)
		},
		isAlias,
	}
	for _, isMatch := range matchers {
		var matches []mcpclient.Tool
		for index := range tools {
			if isMatch(&tools[index]) {
				matches = append(matches, tools[index])
			}
		}
		if len(matches) == 1 {
			return &matches[0], nil
		}
		if len(matches) > 1 {
			return nil, fmt.Errorf("the manifest lists %.100q, which could be any of the MCP server's tools %s, so none was called",
				offer.Name, formatToolNames(matches))
		}
	}
	return nil, fmt.Errorf("the manifest lists %.100q, but the MCP server has no such tool. Its tools: %s",
		offer.Name, formatToolNames(tools))
}

func formatToolNames(tools []mcpclient.Tool) string {
	names := make([]string, len(tools))
	for index, tool := range tools {
		names[index] = tool.Name
	}
	return formatNames(names)
}

// formatNames quotes names for a message, up to maxQuotedNameCount of them.
func formatNames(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), maxQuotedNameCount)] {
		quoted = append(quoted, fmt.Sprintf("%.64q", name))
	}
	if omittedCount := len(names) - len(quoted); omittedCount > 0 {
		quoted = append(quoted, fmt.Sprintf("and %d more", omittedCount))
	}
	return strings.Join(quoted, ", ")
}
