package query

import (
	"context"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/filter"
	"scalepad-mcp/internal/value/dates"
)

// describe tells the loader how to page through a source, and how it can be split.
func (r *Reader) describe(source *call.Call) load.Read {
	exec, tool := r.engine.exec, source.Tool()
	op := tool.Operation()
	read := load.Read{
		Key: source.Key(), Tool: tool, Identity: ownKey(op), Filtered: slices.ContainsFunc(source.Conditions(), canChange),
		Account: string(scalepad.AccountFor(r.caller.Credentials, tool.Domain, tool.Path)),
		Page: func(ctx context.Context, part load.Part, cursor string) (load.Page, error) {
			narrowed, err := partOf(source, part)
			if err != nil {
				return load.Page{}, err
			}
			page, err := exec.Page(ctx, narrowed, cursor)
			return load.Page(page), err
		},
	}
	if source.IsSorted() { // parts would arrive out of that order
		return read
	}
	read.Times, read.Facets, read.SortsByID = timeFields(source), r.facetsOf(source), slices.Contains(op.Sort, "id")
	if atOnce := source.ClientsAtOnce(); atOnce > 0 {
		read.Clients = &load.Clients{AtOnce: atOnce, IDs: func(ctx context.Context) ([]string, error) { return exec.ClientIDs(ctx, source) }}
		if slices.Contains(op.Sort, "client.id") {
			read.Clients.Path = "client.id"
		}
	}
	return read
}

// canChange reports whether an edit can change what a condition says of a record.
func canChange(condition filter.Condition) bool {
	return !strings.HasSuffix(condition.Field, "created_at")
}

func partOf(source *call.Call, part load.Part) (_ *call.Call, err error) {
	switch {
	case part.Clients != nil:
		source, err = source.ForClients(part.Clients)
	case !part.Before.IsZero():
		source, err = source.Without(part.Field).Narrow(part.Field, filter.Before, part.Before.UTC().Format(time.RFC3339Nano))
	case !part.From.IsZero():
		source, err = source.Without(part.Field).Narrow(part.Field, filter.AtLeast, part.From.UTC().Format(time.RFC3339Nano))
	}
	for _, facet := range part.Among {
		if err == nil {
			source, err = source.Narrow(facet.Field, filter.In, facet.Values...)
		}
	}
	if err == nil && part.Sort != "" {
		source, err = source.Sorted(part.Sort)
	}
	if err == nil && part.CountOnly {
		source = source.WithPageSize(1)
	}
	return source, err
}

// timeFields returns the timestamps that a source can be split by. Those that the source's own system set
// come first, as a first sync gives many records one record_created_at. One that changes comes last.
func timeFields(source *call.Call) (fields []load.TimeField) {
	op := source.Tool().Operation()
	for _, path := range []string{"timeline.created_at", "created_at", "record_created_at", "record_updated_at"} {
		takesBounds := slices.ContainsFunc(op.Filters, func(f catalog.Filter) bool {
			return f.Field == path && !f.Ignored && slices.Contains(f.Operators, string(filter.Before)) && slices.Contains(f.Operators, string(filter.AtLeast))
		})
		if !takesBounds || !slices.Contains(op.Sort, path) {
			continue
		}
		if field, onlyBounded := boundsOn(path, source.Conditions()); onlyBounded {
			fields = append(fields, field)
		}
	}
	return fields
}

// boundsOn turns the conditions on a timestamp into one range that holds its start and not its end.
func boundsOn(path string, conditions []filter.Condition) (load.TimeField, bool) {
	field := load.TimeField{Path: path}
	for _, condition := range conditions {
		if condition.Field != path {
			continue
		}
		at, _, err := dates.Parse(condition.Values[0])
		if condition.Operator == filter.After || condition.Operator == filter.AtMost {
			at = at.Add(time.Nanosecond)
		}
		switch {
		case err != nil:
			return field, false
		case condition.Operator.IsLowerBound():
			if at.After(field.From) {
				field.From = at
			}
		case condition.Operator.IsUpperBound():
			if field.Before.IsZero() || at.Before(field.Before) {
				field.Before = at
			}
		default:
			return field, false
		}
	}
	return field, true
}
