package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// GetManifest returns a business's manifest with all that a verdict on action needs: the tools of an MCP server
// that the manifest does not list, and the facts on a contact page. For a summary, action is "".
func (r *Runner) GetManifest(ctx context.Context, domain, action string, revalidate bool) (*model.Manifest, error) {
	manifest, _, err := r.completeManifest(ctx, domain, action, revalidate)
	return manifest, err
}

// completeManifest is GetManifest. It also returns the warnings that it added, about servers whose tools could not be listed.
func (r *Runner) completeManifest(ctx context.Context, domain, action string, revalidate bool) (*model.Manifest, []string, error) {
	manifest, err := r.client.GetManifest(ctx, domain, revalidate)
	if err != nil {
		return nil, nil, err
	}
	if action != "" {
		manifest = r.client.ExtendManifest(ctx, manifest, model.ActionNamed(action))
	}
	if len(manifest.UnlistedServers) == 0 {
		return manifest, nil, nil
	}
	// An action that has an endpoint of its own needs no list of tools.
	if verdict, err := manifest.Check(model.Question{Action: action}); err == nil && verdict.Offer != nil {
		return manifest, nil, nil
	}
	ctx, finish := r.startStage(ctx)
	defer finish()
	var warnings []string
	for _, server := range manifest.UnlistedServers {
		offers, err := r.listOffers(ctx, manifest, &server)
		if err == nil {
			manifest = manifest.WithTools(offers)
			continue
		}
		warning := fmt.Sprintf("The MCP server at %.200s may offer more actions, but its tools could not be listed: %.400s.", server.URL, err)
		warnings = append(warnings, warning)
		manifest = new(*manifest) // the cache shares the original
		manifest.ParseWarnings = slices.Concat([]model.ParseWarning{{Message: warning}}, manifest.ParseWarnings)
	}
	return manifest, warnings, nil
}

func (r *Runner) listOffers(ctx context.Context, manifest *model.Manifest, server *model.Offer) ([]model.Offer, error) {
	protocol := server.Binding.Protocol()
	lister, canList := r.options.Executors[protocol].(OfferLister)
	if !canList {
		return nil, fmt.Errorf("no executor lists the offers of the protocol %q", protocol)
	}
	// Listing tools reads the server's documentation, whatever the tools do.
	s := r.newSession(ctx, manifest, model.Verdict{Action: model.ActionNamed("get_docs"), Offer: server})
	offers, err := lister.ListOffers(ctx, s.newTarget())
	if err != nil {
		return nil, s.redactError(s.explainFailure(err))
	}
	return offers, nil
}

// resolveVerdict is the first stage. It returns a plan with no request yet, or refuses an action that no tool may carry out.
func (r *Runner) resolveVerdict(ctx context.Context, call Call, revalidate bool) (*Plan, error) {
	if err := call.Validate(); err != nil {
		return nil, err
	}
	manifest, warnings, err := r.completeManifest(ctx, call.Domain, call.Action, revalidate)
	if err != nil {
		return nil, err
	}
	if manifest.Source != model.SourceNOD {
		// They may say why an action is missing, as when a firewall blocks a store's API.
		warnings = append(warnings, manifest.Warnings(r.client.Now())...)
	}
	plan, err := r.newPlan(manifest, call.Question, call.Params)
	if refusal, isRefusal := errors.AsType[*RequestRefusedError](err); isRefusal && len(warnings) > 0 {
		refusal.Cause = fmt.Errorf("%w %s", refusal.Cause, strings.Join(warnings, " "))
	}
	return plan, err
}

func (r *Runner) newPlan(manifest *model.Manifest, question model.Question, params Params) (*Plan, error) {
	verdict, err := manifest.Check(question)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Manifest: manifest, Question: question, Verdict: verdict, Params: params}
	switch {
	case !verdict.Answer.Supported():
		return nil, plan.refusef("the verdict is %s. %s", verdict.Answer, verdict.Reason)
	case verdict.CallWith == "" && manifest.Source == model.SourceUCP:
		// A shop's offer has the URL of its API, which a person cannot use.
		return nil, plan.refusef("no tool can carry it out. %s", verdict.Reason)
	case verdict.CallWith == "":
		return nil, plan.refusef("no tool can carry it out, so a person must use %s. %s", verdict.Offer.URL, verdict.Reason)
	case r.options.Executors[verdict.Offer.Binding.Protocol()] == nil:
		return nil, plan.refusef("Options.Executors has no executor for the protocol %q", verdict.Offer.Binding.Protocol())
	}
	return plan, nil
}

// requireQuery refuses a plan whose verdict does not let a query carry it out.
func (p *Plan) requireQuery() error {
	verdict := &p.Verdict
	switch {
	case verdict.CallWith == model.CallWithQuery:
		return nil
	case verdict.Action.Effect != model.EffectRead:
		return p.refusef("%s may change something, so it is not a query. Use %s", verdict.Action.Name, model.CallWithPerform)
	case verdict.Answer == model.Confirm:
		return p.refusef("a person must approve it, so use %s. %s", model.CallWithPerform, verdict.Reason)
	}
	return p.refusef("its endpoint takes %.20s, which a query sends only for a search at the business's own host. Use %s",
		verdict.Offer.Binding, model.CallWithPerform)
}
