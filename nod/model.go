package nod

import "github.com/nodmcp/nod-mcp/nod/model"

type (
	// Manifest is what a business publishes, in any format.
	Manifest = model.Manifest
	// Question asks whether an agent may do one action.
	Question = model.Question
	// Verdict is the answer to a Question, with its reason.
	Verdict = model.Verdict
	// Answer is a verdict in one word.
	Answer = model.Answer
)

// The answers.
const (
	Yes     = model.Yes
	Confirm = model.Confirm
	No      = model.No
	Unknown = model.Unknown
)
