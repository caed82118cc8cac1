// Package compare puts one question, and optionally one read, to many businesses at once.
package compare

import (
	"context"
	"errors"
	"fmt"

	"github.com/nodmcp/nod-mcp/nod/memorybudget"
	"github.com/nodmcp/nod-mcp/nod/model"
	"github.com/nodmcp/nod-mcp/nod/pipeline"
)

// MaxDomainCount is the most domains that one comparison takes.
const MaxDomainCount = 50

var errComparisonForbidden = errors.New("the business does not allow comparison (data_usage.allow_comparison is false); ask about it alone")

// A Request is a comparison to run.
type Request struct {
	Domains  []string
	Question model.Question
	// Params, if not empty, make each business answer the read that Question.Action names.
	Params pipeline.Params
	// ReportProgress, if not nil, is called as each business finishes.
	ReportProgress func(doneCount, totalCount int)
}

// A Finding is what one business answered. It refers to a whole manifest and response, which may take many megabytes.
type Finding struct {
	Domain   string          // as given, if it is not a domain
	Manifest *model.Manifest // nil if there is no verdict
	Verdict  model.Verdict
	Result   *pipeline.Result // of the read; nil if none was sent or it failed
	Warnings []string
	Err      error // why there is no verdict, or why the read failed
}

// Run returns one row for each domain, in the order of request.Domains. A failure at one business affects only its row.
// buildRow is called concurrently. It must copy what it keeps of a Finding, so that the rows stay small.
func Run[Row any](ctx context.Context, runner *pipeline.Runner, request Request, buildRow func(*Finding) Row) ([]Row, error) {
	if err := request.validate(); err != nil {
		return nil, err
	}
	rows := make([]Row, len(request.Domains))
	finished := make(chan struct{})
	for index, domain := range request.Domains {
		go func() {
			rowContext, release := memorybudget.WithChildScope(ctx)
			rows[index] = buildRow(request.askBusiness(rowContext, runner, domain))
			release()
			finished <- struct{}{}
		}()
	}
	for index := range rows {
		<-finished
		if request.ReportProgress != nil {
			request.ReportProgress(index+1, len(rows))
		}
	}
	return rows, nil
}

func (r *Request) validate() error {
	if len(r.Domains) == 0 || len(r.Domains) > MaxDomainCount {
		return fmt.Errorf("domains has %d entries; give 1 to %d at a time", len(r.Domains), MaxDomainCount)
	}
	if err := r.Question.Validate(); err != nil {
		return err
	}
	// A name outside the table may be a feed of one business, so that business's verdict decides.
	action := model.ActionNamed(r.Question.Action)
	if len(r.Params) > 0 && action.Known() && action.Effect != model.EffectRead {
		return fmt.Errorf("params are only for a read, and action %q changes something; compare without params", r.Question.Action)
	}
	return nil
}

func (r *Request) askBusiness(ctx context.Context, runner *pipeline.Runner, domainText string) (finding *Finding) {
	// The server recovers only on the call's own goroutine, and one business's input must not end the process.
	defer func() {
		if fault := recover(); fault != nil {
			finding = &Finding{Domain: domainText, Err: fmt.Errorf("internal error: %v", fault)}
		}
	}()
	domain, err := model.ParseDomain(domainText)
	if err != nil {
		return &Finding{Domain: domainText, Err: err}
	}
	finding = &Finding{Domain: domain.String()}
	finding.Err = r.setVerdict(ctx, runner, finding)
	if finding.Err != nil || len(r.Params) == 0 || !finding.Verdict.Answer.Supported() {
		return finding
	}
	call := pipeline.Call{Domain: finding.Domain, Question: r.Question}
	call.Params, finding.Warnings = adaptParams(ctx, runner, finding, r.Params)
	finding.Result, finding.Err = runner.Query(ctx, call)
	return finding
}

func (r *Request) setVerdict(ctx context.Context, runner *pipeline.Runner, finding *Finding) error {
	manifest, err := runner.GetManifest(ctx, finding.Domain, r.Question.Action, false)
	if err != nil {
		return err
	}
	if manifest.Policy.NoComparison {
		return errComparisonForbidden
	}
	if finding.Verdict, err = manifest.Check(r.Question); err != nil {
		return err
	}
	finding.Manifest = manifest
	return nil
}
