package tool

import (
	"context"
	"slices"
	"sync"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/jsonvalue"
)

func statusTool() declaration {
	return declaration{
		name:        "scalepad_status",
		description: "Shows the credentials' state, region, domains and scopes.",
		input: `{
			"type": "object",
			"properties": {
				"verify": {"type": "boolean", "description": "Try a read of each product"}
			}
		}`,
		annotations: `{"readOnlyHint": true}`,
		run:         (*Registry).status,
	}
}

type status struct {
	OK          bool              `json:"ok"`
	Credentials map[string]bool   `json:"credentials"`
	Region      string            `json:"region"`
	Domains     []string          `json:"domains"`
	Scopes      []string          `json:"scopes"`
	Local       bool              `json:"local"`
	Sandbox     bool              `json:"sandbox"`
	Products    map[string]string `json:"products,omitempty"` // "ok", or the kind of error
}

func (t *Registry) status(ctx context.Context, request Request, args arguments) (call.Result, error) {
	caller, credentials := request.Caller, request.Caller.Credentials
	answer := status{
		OK:          credentials.APIKey.IsSet(),
		Credentials: map[string]bool{"api_key": credentials.APIKey.IsSet(), "quoter": credentials.QuoterClientID.IsSet()},
		Region:      string(credentials.Region), Domains: caller.Domains().Names(), Scopes: caller.Scopes(),
		Local: caller.IsLocal(), Sandbox: t.cfg.Sandbox,
	}
	if !answer.OK {
		missing := scalepad.MissingKey()
		missing.Details = answer
		return call.Result{}, missing
	}
	if args.flag("verify") {
		if err := caller.Allow(catalog.Read); err != nil {
			return call.Result{}, err
		}
		var failure *fault.Error
		if answer.Products, failure = t.verify(ctx, caller); failure != nil {
			answer.OK, failure = false, failure.In("No product answered")
			failure.Details = answer
			return call.Result{}, failure
		}
	}
	return call.Result{Text: jsonvalue.Encode(answer)}, nil
}

// verify makes the smallest read of each product, side by side. If all fail, it also returns the first one's error.
func (t *Registry) verify(ctx context.Context, caller access.Caller) (map[string]string, *fault.Error) {
	domains := slices.Collect(caller.Domains().All())
	results := make([]Result, len(domains))
	var reads sync.WaitGroup
	for i, domain := range domains {
		reads.Go(func() {
			results[i] = t.Call(ctx, Request{Caller: caller, Tool: productOf(domain).probe, Arguments: []byte(`{"page_size":1}`)})
		})
	}
	reads.Wait()
	outcomes := map[string]string{}
	for i, result := range results {
		outcomes[domains[i].String()] = string(result.Outcome())
	}
	if slices.ContainsFunc(results, func(result Result) bool { return result.Err == nil }) {
		return outcomes, nil
	}
	return outcomes, results[0].Err
}
