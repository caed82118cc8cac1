package pipeline

import (
	"context"
	"slices"

	"github.com/nodmcp/nod-mcp/nod/model"
)

// applyReadOnlyHint serves a query for a listed MCP tool whose name is not in the action table, such as loyalty_balance.
// If the server marks that tool read-only, it returns a plan whose verdict is made again for a read, so policy still applies.
// Otherwise it returns plan, which a query then refuses.
func (r *Runner) applyReadOnlyHint(ctx context.Context, plan *Plan) (*Plan, error) {
	listed := plan.Verdict.Offer
	lister, canList := r.options.Executors[listed.Binding.Protocol()].(OfferLister)
	if !canList || listed.Action.Known() || listed.Action.Effect == model.EffectRead {
		return plan, nil
	}
	s := r.newSession(ctx, plan.Manifest, plan.Verdict)
	offers, err := lister.ListOffers(ctx, s.newTarget())
	if err != nil {
		return nil, plan.refuse(s.redactError(s.explainFailure(err)))
	}
	index := slices.IndexFunc(offers, func(offer model.Offer) bool {
		return offer.Name == listed.Name && offer.Action.Effect == model.EffectRead
	})
	if index < 0 {
		return plan, nil
	}
	manifest := *plan.Manifest
	manifest.Tools = slices.DeleteFunc(slices.Clone(manifest.Tools), func(tool model.Offer) bool { return tool.Name == listed.Name })
	manifest.Tools = append(manifest.Tools, offers[index])
	return r.newPlan(&manifest, plan.Question, plan.Params)
}
