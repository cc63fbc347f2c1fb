package doctor

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/tables"
)

// verdict is the report's findings, in words.
type verdict struct {
	works, broken, meanings []string
	remarks                 []string // differences that are usually harmless, such as an optional field that no record had
	isPartial               bool     // the time ran out
}

func (v *verdict) fine(format string, args ...any)   { add(&v.works, format, args...) }
func (v *verdict) fault(format string, args ...any)  { add(&v.broken, format, args...) }
func (v *verdict) means(format string, args ...any)  { add(&v.meanings, format, args...) }
func (v *verdict) remark(format string, args ...any) { add(&v.remarks, format, args...) }

func add(lines *[]string, format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(*lines, line) {
		*lines = append(*lines, line)
	}
}

// IsHealthy reports whether the examination was finished, and found nothing that does not work.
func (r *Report) IsHealthy() bool {
	v := r.judge()
	return len(v.broken) == 0 && len(v.works) > 0 && !v.isPartial
}

func (r *Report) judge() *verdict {
	v := &verdict{}
	for _, p := range r.products {
		v.judgeProduct(p)
		for _, route := range p.routes {
			if p.firstErr == nil {
				v.judgeRoute(route, r.words)
			}
		}
	}
	var sound, late []string
	for _, check := range r.tables {
		before := len(v.broken)
		if v.judgeTable(check, r.words); check.outcome == answered && len(v.broken) == before {
			sound = append(sound, check.table.Name)
		} else if check.outcome == unfinished {
			late = append(late, check.table.Name)
		}
	}
	if len(sound) > 0 {
		v.fine("These tables load: %s.", strings.Join(sound, ", "))
	}
	if len(late) > 0 {
		v.isPartial = true
		v.means("The time ran out before these tables were checked: %s. Run doctor again with a longer --time.", strings.Join(late, ", "))
	}
	return v
}

func (v *verdict) judgeProduct(p *product) {
	title := p.domain.Title()
	switch {
	case p.firstErr != nil && fault.KindOf(p.firstErr) == fault.NotSubscribed:
		v.means("This account has no %s, so its tools fail and its columns are empty. MCP_DOMAINS can hide them.", title)
	case p.firstErr != nil && p.count(failed) > 0:
		v.fault("%s: %s", title, explain(p.firstErr))
		v.means("Nothing can be read from %s. %s", title, fault.From(p.firstErr).Next)
	case p.isReadable:
		v.fine("%s: %d of the %d routes that were tried answer.", title, p.count(answered), p.count(answered)+p.count(failed))
	}
	if late := p.count(unfinished); late > 0 {
		v.isPartial = true
		v.means("The time ran out before %d routes of %s were checked.", late, title)
	}
	if lacking := p.count(unsubscribed); lacking > 0 && p.firstErr == nil {
		v.means("%d routes of %s are outside this account's subscription.", lacking, title)
	}
	if p.idsCompared && p.sharedIDs*2 < len(p.clients) {
		v.fault("Ids do not match: only %d of %d client ids in %s are Core's.", p.sharedIDs, len(p.clients), title)
		v.means("%s's clients are matched by name, so one that is spelled differently there is left out. The table data_gaps lists them.", title)
	}
}

func (v *verdict) judgeRoute(r *route, words *vocabulary) {
	name := r.tool.Name
	if r.outcome == failed {
		why := explain(r.err)
		if len(r.needs()) > 0 && fault.KindOf(r.err) == fault.NotFound {
			why += " Or it does not take the id that the lists give."
		}
		v.fault("%s (%s %s): %s", name, r.tool.Method, r.tool.Path, why)
		v.means("A tool whose route fails gives an error in place of an answer.")
	}
	if r.lacksList {
		v.remark("%s answers with no list of records, so a query cannot use it as a source.", name)
	}
	v.judgeFields(r, words)
	for _, path := range slices.Sorted(maps.Keys(r.fields.mistyped)) {
		v.fault("%s: %s is %s.", name, path, r.fields.mistyped[path])
		v.means("A field of another type may be empty in the tables, and may not sort or add up as expected.")
	}
	for _, path := range slices.Sorted(maps.Keys(r.fields.newWords)) {
		v.fault("%s: %s has new values: %s.", name, path, words.show(r.fields.newWords[path]))
		v.means("A new value is shown as it comes, but a filter may refuse it.")
	}
	if op := r.tool.Operation(); r.outcome == answered && op.MaxPageSize > 0 && r.total/op.MaxPageSize > pagesInOneCall {
		v.means("%s has %d pages, which is more than one call can load. Questions about all of it take several calls: name a client or a period.", name, r.total/op.MaxPageSize)
	}
}

// pagesInOneCall is how many pages load, at ScalePad's ten requests a second, before an MCP client times out.
const pagesInOneCall = 450

func (v *verdict) judgeFields(r *route, words *vocabulary) {
	var absent []string
	added := map[string]bool{}
	for _, names := range r.fields.added {
		maps.Copy(added, names)
	}
	for _, parent := range slices.Sorted(maps.Keys(r.fields.absent)) {
		for _, old := range r.fields.absent[parent] {
			successors := r.fields.successors(parent, old)
			if len(successors) == 0 {
				absent = append(absent, join(parent, old))
				continue
			}
			v.fault("%s: %s is gone, and may have been renamed to: %s.", r.tool.Name, join(parent, old), words.show(successors))
			v.means("Where a field was renamed, the tool's own answer is whole, but a column that reads the old name is empty.")
			maps.DeleteFunc(added, func(name string, _ bool) bool { return successors[name] })
		}
	}
	if len(absent) > 0 {
		v.remark("%s never sent: %s.", r.tool.Name, abridge(absent))
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(added)), words.mayShow) {
		v.remark("%s also sent: %s.", r.tool.Name, words.show(added))
	}
}

func (v *verdict) judgeTable(c *tableCheck, words *vocabulary) {
	name := c.table.Name
	if c.outcome == failed {
		v.fault("The table %s does not load (%s).", name, label(c.err))
		v.means("Questions about %s fail.", name)
	}
	for _, gap := range c.gaps {
		if gap.Reason != tables.Failed {
			continue
		}
		v.fault("The table %s cannot read its part of %s.", name, gap.Product.Title())
		if len(gap.Columns) == 0 {
			v.means("%s may lack rows.", name)
		} else {
			v.means("In %s, these columns are empty or unknown: %s.", name, abridge(gap.Columns))
		}
	}
	if empty := c.emptyColumns(); len(empty) > 0 {
		v.means("In %s, no row had a value for %s. Questions about that may find nothing.", name, abridge(empty))
	}
	for _, column := range slices.Sorted(maps.Keys(c.newWords)) {
		v.fault("%s.%s has new values: %s.", name, column, words.show(c.newWords[column]))
		v.means("What is worked out from %s.%s, such as whether a row is open or healthy, may be unknown for those rows.", name, column)
	}
	if c.outcome == answered && c.table.Column(matchColumn) != nil {
		v.judgeMatches(c)
	}
}

func (v *verdict) judgeMatches(c *tableCheck) {
	name, sure, unmatched, all := c.table.Name, c.tally["id"]+c.tally["serial"], c.tally["none"], 0
	for _, rows := range c.tally {
		all += rows
	}
	// Quotes carry no client id unless they are linked, and may be for prospects.
	if sure*2 < all && !c.table.Prospects {
		v.fault("Ids do not match: only %d of %d %s are matched by id or serial number.", sure, all, name)
		v.means("Most %s are matched by name, which fails where a device is named differently or twice.", name)
	}
	if unmatched > 0 {
		v.means("%d of %d %s match nothing in the other product. The table data_gaps lists them.", unmatched, all, name)
	}
}

// explain describes a failure. It never quotes ScalePad's own words, which may name a record.
func explain(err error) string {
	failure := fault.From(err)
	switch {
	case failure.Status == http.StatusNotFound || failure.Status == http.StatusMethodNotAllowed || failure.Status == http.StatusGone:
		return fmt.Sprintf("status %d, so the route may have moved.", failure.Status)
	case slices.Contains([]fault.Kind{fault.Unauthorized, fault.Upstream, fault.Timeout, fault.Rejected, fault.NotConfigured}, failure.Kind):
		return label(err) + ". " + failure.Message
	default:
		return label(err) + "."
	}
}

func label(err error) string {
	failure := fault.From(err)
	if failure.Status == 0 {
		return string(failure.Kind)
	}
	return fmt.Sprintf("%s, status %d", failure.Kind, failure.Status)
}
