package toolbox

import (
	"context"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/batch"
	"scalepad-mcp/internal/catalog"
	"scalepad-mcp/internal/executor"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/insight"
	"scalepad-mcp/internal/schema"
)

func (t *Toolbox) read(ctx context.Context, request Request, args arguments) (executor.Result, error) {
	if own := t.ownTool(args.text("tool")); own != nil {
		return executor.Result{}, fault.Invalid("%s is a tool of its own; call it directly.", own.Name)
	}
	tool, err := t.exec.Admit(ctx, request.Caller, args.text("tool"))
	if err != nil {
		return executor.Result{}, err
	}
	if tool.Effect != catalog.Read {
		return executor.Result{}, fault.Invalid("%s is not a read; its effect is %s.", tool.Name, tool.Effect).Then("Run it with scalepad_write.")
	}
	return t.exec.Run(ctx, request.Caller, tool.Name, args.object("arguments"), request.consent())
}

func (t *Toolbox) query(ctx context.Context, request Request, args arguments) (executor.Result, error) {
	text, err := t.engine.Answer(ctx, request.Caller, queryOf(args), request.Progress)
	return executor.Result{Text: text}, err
}

func queryOf(args arguments) insight.Query {
	query := insight.Query{SQL: args.text("sql"), Refresh: args.flag("refresh")}
	for _, source := range args.objects("sources") {
		query.Sources = append(query.Sources, insight.Source{
			Name: source.text("name"), Tool: source.text("tool"), Arguments: source.object("arguments"), ForEach: source.text("for_each"),
		})
	}
	return query
}

func (t *Toolbox) brief(ctx context.Context, request Request, args arguments) (executor.Result, error) {
	text, err := t.briefs.Make(ctx, request.Caller, args.text("client"), args.text("from"), args.text("to"), request.Progress)
	return executor.Result{Text: text}, err
}

func (t *Toolbox) write(ctx context.Context, request Request, args arguments) (executor.Result, error) {
	writes := batch.Request{Confirm: args.text("confirm"), Resume: args.text("resume"), Consent: request.consent(), Progress: request.Progress}
	writes.Consent.DryRun = request.DryRun || args.flag("dry_run")
	for _, step := range args.objects("steps") {
		writes.Steps = append(writes.Steps, batch.Step{Tool: step.text("tool"), Arguments: step.object("arguments")})
	}
	if forEach := args.object("for_each"); forEach != nil {
		checked, err := t.ownTool("scalepad_query").Input.ConformObject(forEach, schema.Reading)
		if err != nil {
			return executor.Result{}, fault.From(err).In("for_each")
		}
		writes.ForEach = new(queryOf(checked))
	}
	return t.batches.Run(ctx, request.Caller, writes)
}

// countRefusedSteps tells telemetry which writes a batch that was refused for its scope asked for. It checks nothing.
func (t *Toolbox) countRefusedSteps(ctx context.Context, arguments []byte, refusal error) {
	counted := map[*catalog.Tool]bool{}
	for _, step := range gjson.Parse(gjson.GetBytes(arguments, "steps").String()).ForEach { // an array, or its JSON text
		tool, known := t.catalog.Lookup(catalog.NamePrefix + catalog.ShortName(step.Get("tool").Str))
		if known && tool.Effect != catalog.Read && !counted[tool] {
			counted[tool] = true
			t.tel.Underneath(ctx, tool.Name, time.Now(), refusal)
		}
	}
}
