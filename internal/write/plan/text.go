package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/write/journal"
)

// ShownRows is how many rows, or records of one step, the plan's text shows. It counts the rest.
const ShownRows = 20

// Text words the plan in at most about maxBytes: the totals and warnings first, then as many rows as fit.
func (p *Plan) Text(maxBytes int) string {
	return p.text(maxBytes, slices.Concat(p.Write.Notes, p.Write.Caveats))
}

// TextWithoutNotes is Text for a receipt, which lists the write's notes by themselves.
func (p *Plan) TextWithoutNotes(maxBytes int) string { return p.text(maxBytes, nil) }

func (p *Plan) text(maxBytes int, notes []string) string {
	var text strings.Builder
	text.WriteString(p.heading())
	for _, note := range slices.Concat(p.warnings(), notes) {
		text.WriteString("\n" + plain(note))
	}
	rows, lastRow := 0, -1
	for i, step := range p.steps {
		entry := p.stepText(step, maxBytes-text.Len())
		if step.At.Row != lastRow || !p.Write.ForEach {
			entry = "\n" + entry
		}
		if step.At.Row != lastRow {
			rows, lastRow = rows+1, step.At.Row
		}
		if rows > ShownRows || text.Len()+len(entry) > maxBytes {
			return text.String() + "\n\n… and " + p.countFrom(i) + ". With dry_run, save_as writes the whole plan to a spreadsheet."
		}
		text.WriteString(entry)
	}
	return text.String()
}

func (p *Plan) countFrom(i int) string {
	if !p.Write.ForEach {
		return count(len(p.steps)-i, "more step")
	}
	rows := map[int]bool{}
	for _, step := range p.steps[i:] {
		rows[step.At.Row] = true
	}
	return count(len(rows), "more row")
}

func (p *Plan) stepText(step Step, room int) string {
	var text strings.Builder
	number := ""
	switch {
	case p.Write.ForEach && len(p.Write.Rows[step.At.Row].Steps) > 1:
		number = fmt.Sprintf("%d.%d ", step.At.Row+1, step.At.Step+1)
	case p.Write.ForEach:
		number = fmt.Sprintf("%d. ", step.At.Row+1)
	case len(p.Write.Rows[0].Steps) > 1:
		number = fmt.Sprintf("%d. ", step.At.Step+1)
	}
	for i, target := range step.Targets {
		if i == ShownRows || i > 0 && text.Len() > room*3/4 {
			text.WriteString("\n… and " + count(len(step.Targets)-i, "more "+step.noun()))
			break
		}
		text.WriteString("\n" + number + step.title(target))
		var unchanged []string
		for _, change := range p.changes(step, target, false) {
			if change.isNone {
				unchanged = append(unchanged, change.field)
			} else {
				text.WriteString("\n  " + change.String())
			}
		}
		if unchanged != nil {
			text.WriteString("\n  (no change to " + list(unchanged) + ")")
		}
		if above := step.describeAbove(); above != "" {
			text.WriteString("\n  " + above)
		}
		for _, remark := range p.remarks(step, target) {
			text.WriteString("\n  ! " + remark)
		}
	}
	return text.String()
}

func (s Step) noun() string {
	if s.Write.Record == nil {
		return "record"
	}
	return s.Write.Record.Noun
}

// verb is empty for a step that only its tool's summary describes.
func (s Step) verb() string {
	switch {
	case s.Write.Record == nil || s.Tool.Effect == catalog.Send || s.Tool.Effect == catalog.Secret || s.Write.Action == "":
		return ""
	case s.Write.Action == catalog.Creates:
		return "Create"
	case s.Write.Action == catalog.Deletes:
		return "Delete"
	default:
		return "Change"
	}
}

// subject names a record and its client.
func (s Step) subject(target *journal.Target) string {
	var name string
	switch {
	case target.New && target.Name != "":
		name = "the new " + s.noun() + " " + show(target.Name)
	case target.Name != "":
		name = s.noun() + " " + show(target.Name)
	case target.Deferred:
		name = s.noun() + " " + show(schema.Deferred(target.ID))
	case target.ID != "":
		name = s.noun() + " with id " + show(target.ID)
	case s.verb() != "":
		name = s.noun()
	}
	switch {
	case s.noun() == "client":
	case target.Client != "":
		name += " at " + show(target.Client)
	case target.ClientID != "":
		name += " at the client with id " + show(target.ClientID)
	}
	return strings.TrimSpace(name)
}

func (s Step) title(target *journal.Target) string {
	switch {
	case s.Write.Action == catalog.Links || s.Write.Action == catalog.Unlinks:
		return linkTitle(s.Tool.Summary, s.noun(), s.subject(target))
	case s.verb() == "":
		return strings.TrimSuffix(strings.TrimSuffix(s.Tool.Summary, ".")+": "+s.subject(target), ": ")
	default:
		return s.verb() + " " + s.subject(target)
	}
}

// linkTitle turns the main clause of a summary into an order about one record:
// "Links a goal to an initiative; both are kept." becomes `Link a goal to initiative "X"`.
func linkTitle(summary, noun, subject string) string {
	verb, rest, _ := strings.Cut(strings.TrimSuffix(summary, "."), " ")
	verb = strings.TrimSuffix(verb, "s")
	if end := strings.IndexAny(rest, ",;"); end >= 0 {
		rest = rest[:end]
	}
	for _, record := range []string{"a " + noun, "an " + noun, noun} {
		if before, isLast := strings.CutSuffix(" "+rest, " "+record); isLast {
			return verb + before + " " + subject
		}
		if strings.HasPrefix(rest, record+" to ") { // the fields below say to what
			return verb + " " + subject + " to"
		}
	}
	return strings.TrimSuffix(verb+" "+rest+": "+subject, ": ")
}

// erasures counts, over all rows, the records in which each thing is erased.
func (p *Plan) erasures() map[string]int {
	counts, counted := map[string]int{}, map[[2]string]bool{}
	for _, step := range p.steps {
		for _, target := range step.Targets {
			add := func(what string) {
				if key := [2]string{what, step.countedAs(target)}; !counted[key] {
					counted[key] = true
					counts[what]++
				}
			}
			if step.Write.Erases != "" && !target.New {
				add(step.Write.Erases)
			}
			for what := range target.Displaces {
				add(what)
			}
			if step.Write.Action == catalog.Updates && step.reachesSeries() {
				add("the old values of the rest of the series")
			}
			for _, field := range step.Given() {
				switch {
				case !step.overwrites() || !step.erases(field, target):
				case step.erasesWhole(field):
					add(field.Name())
				case step.Op.Argument(field.Path).Properties != nil:
					add("part of " + field.Name())
				case step.Op.Argument(field.Path).Format == schema.RichText:
					add("links, images or formatting of " + field.Name())
				default:
					add("items of " + field.Name())
				}
			}
		}
	}
	return counts
}

func (p *Plan) remarks(step Step, target *journal.Target) []string {
	remarks := p.duplicates[step.Step]
	if doubt := p.doubts[step.Step]; doubt != "" {
		remarks = append(slices.Clip(remarks), doubt)
	}
	if step.IfDifferent {
		remarks = append(slices.Clip(remarks), "sent only if the synced value differs")
	}
	for _, link := range step.displacedLinks() {
		remarks = append(slices.Clip(remarks), "may replace "+link)
	}
	if reaches := p.reaches[target]; reaches != "" {
		remarks = append(slices.Clip(remarks), reaches)
	}
	if err := p.unread[target]; err != nil && step.Write.Action != catalog.Creates {
		remarks = append(slices.Clip(remarks), "could not be read: "+plain(fault.From(err).Message))
	}
	return remarks
}

// unforeseen warns of the losses that no read can show.
func (p *Plan) unforeseen() (warnings []string) {
	unseen, changesSeries := map[string]bool{}, false
	for _, step := range p.steps {
		changesSeries = changesSeries || step.Write.Action == catalog.Updates && step.reachesSeries()
		if step.Write.Action == catalog.Deletes && step.Write.Record != nil {
			for _, what := range step.Write.Record.Unseen {
				unseen[what] = true
			}
		}
	}
	if len(unseen) > 0 {
		warnings = append(warnings, "Not checked: "+list(slices.Sorted(maps.Keys(unseen)))+" cannot be read, and any that there are go with the record.")
	}
	if changesSeries {
		warnings = append(warnings, "A change to a series may remove some of its meetings, or end it: ScalePad does not say what it keeps.")
	}
	return warnings
}

// matchTotal counts the records that the filters of several steps choose, as a row that is not shown may match many.
func (p *Plan) matchTotal() []string {
	matched, noun := map[string]int{}, ""
	var steps, unread, total int
	for _, step := range p.steps {
		if step.Write.Matches == nil {
			continue
		}
		if steps, noun = steps+1, step.Write.Matches.Noun; step.Targets[0].Matched == nil {
			unread++
		}
		for name, n := range step.Targets[0].Matched {
			total += max(n-matched[name], 0)
			matched[name] = max(n, matched[name])
		}
	}
	switch {
	case steps < 2:
		return nil
	case unread > 0:
		return []string{"It is not known how many " + noun + "s the filters match in all."}
	default:
		return []string{"In all, the filters match up to " + count(total, noun) + "."}
	}
}

// warnings say what holds for all rows, shown or not.
func (p *Plan) warnings() (warnings []string) {
	erasures := p.erasures()
	var erased []string
	for _, what := range slices.Sorted(maps.Keys(erasures)) {
		erased = append(erased, what+" in "+count(erasures[what], "record"))
	}
	if erased != nil {
		warnings = append(warnings, "Erases "+strings.Join(erased, "; ")+".")
	}
	if p.uninspected != "" {
		warnings = append(warnings, p.uninspected)
	}
	if p.unwatched != "" {
		warnings = append(warnings, p.unwatched)
	}
	warnings = slices.Concat(warnings, p.matchTotal(), p.unforeseen())
	if p.Resent > 0 {
		warnings = append(warnings, "Sent before, with no known outcome: "+count(p.Resent, "request")+". Whatever ScalePad did apply will be done twice.")
	}
	var unread, unchecked int
	for _, step := range p.steps {
		for _, target := range step.Targets {
			if p.unread[target] != nil && step.Write.Action == catalog.Creates {
				unchecked++
			} else if p.unread[target] != nil {
				unread++
			}
		}
	}
	for _, warning := range []struct {
		n    int
		text string
	}{
		{len(p.duplicates), "Duplicates: %s would repeat the name or code of another."},
		{unread, "%s could not be read, and so only the id is shown."},
		{unchecked, "%s could not be checked for duplicates."},
	} {
		if warning.n > 0 {
			warnings = append(warnings, fmt.Sprintf(warning.text, count(warning.n, "record")))
		}
	}
	return warnings
}
