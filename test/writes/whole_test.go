package writes_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func (r *rig) addLine(quote, section string) object {
	return step("quoter_quotes_create_section_line_item", object{"quote_id": quote, "section_id": section,
		"items": object{"name": "Ours", "category": r.Data().Quoter["categories"][0]["id"], "quantity_decimal": "2", "unit_price_decimal": "5"}})
}

// wholeQuote makes a quote, a section and a line.
func (r *rig) wholeQuote(name string) object {
	quote := r.quoteFor(0)
	quote["name"] = name
	return batch(step("quoter_quotes_create", quote),
		step("quoter_quotes_create_section", object{"quote_id": "{{step1.id}}", "items": object{"name": "Ours"}}),
		r.addLine("{{step1.id}}", "{{step2.sections.-1.id}}"))
}

func (r *rig) quoteNamed(name string) *msp.Quote {
	quotes := r.Data().Quotes
	return quotes[slices.IndexFunc(quotes, func(quote *msp.Quote) bool { return quote.Name == name })]
}

func lastOf[T any](items []T) T { return items[len(items)-1] }

func (r *rig) giveAnotherOwner(quote *msp.Quote) {
	r.Edit(func(data *msp.MSP) {
		quote.Owner = data.Members[slices.IndexFunc(data.Members, func(member *msp.Member) bool { return member != quote.Owner })]
	})
}

func TestUndoComparesTheWholeOfWhatItDeletes(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	for field, edit := range map[string]func(*msp.Line){
		"recurring_interval": func(line *msp.Line) { line.Interval = "monthly" },
		"manufacturer":       func(line *msp.Line) { line.Manufacturer = r.Data().Quoter["manufacturers"][0] },
		"supplier":           func(line *msp.Line) { line.Supplier = r.Data().Quoter["suppliers"][0] },
	} {
		made := s.ok("write", r.wholeQuote(field))
		edit(lastOf(lastOf(r.quoteNamed(field).Sections).Lines))
		s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "since changed its "+field)
	}
	made := s.ok("write", r.wholeQuote("Handed over"))
	r.giveAnotherOwner(r.quoteNamed("Handed over"))
	s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "since changed its owner")

	made = s.ok("write", r.wholeQuote("Untouched"))
	s.ok("quoter_categories_update", object{"id": r.Data().Quoter["categories"][0]["id"], "name": "Renamed"})
	contains(t, s.undo(made).Get("summary").Str, "delete 1 quote")
}

func TestUndoSeesAnEditMadeWhileItsWriteStoodStill(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	for name, want := range map[string]string{"Untouched": "delete 1 quote", "Edited": "since changed its manufacturer"} {
		write := r.wholeQuote(name)
		write["steps"] = append(write["steps"].([]object), step("quoter_quotes_update", object{"quote_id": "{{step1.id}}", "comments": "Ours"}))
		mend := r.Inject(sandbox.Fault{Method: http.MethodPatch, Status: http.StatusConflict})
		s.fails("write", write, fault.Rejected)
		if mend(); name == "Edited" {
			lastOf(lastOf(r.quoteNamed(name).Sections).Lines).Manufacturer = r.Data().Quoter["manufacturers"][0]
		}
		contains(t, s.Call(t, "scalepad_write", object{"undo": s.ok("write", write).Get("write_id").Str}).Text, want)
	}
}

func TestAWriteStoredWithoutContentsIsUndone(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	made := s.ok("write", r.wholeQuote("Old"))
	db, err := sql.Open("sqlite3", filepath.Join(r.env["MCP_STATE_DIR"], "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `UPDATE steps SET detail = json_remove(detail,
		'$.targets[0].contents', '$.targets[0].at_first', '$.made[0].contents', '$.made[0].at_first')`); err != nil {
		t.Fatal(err)
	}
	contains(t, s.undo(made).Get("summary").Str, "delete 1 quote")
}

func TestADeleteLeavesLinesThatWereEditedDuringTheWait(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, other := r.plain(), r.unasked()
	for _, name := range []string{"section", "quote", "after an update", "after a delete"} {
		other.ok("write", r.wholeQuote(name))
		quote := r.quoteNamed(name)
		section := lastOf(quote.Sections)
		other.ok("write", batch(r.addLine(quote.ID, section.ID)))
		ofSection := step("quoter_quotes_sections_delete", object{"quote_id": quote.ID, "section_id": section.ID})
		ofQuote := step("quoter_quotes_delete", object{"quote_id": quote.ID})
		write := map[string]object{
			"section": batch(ofSection),
			"quote":   batch(ofQuote),
			"after an update": batch(step("quoter_quotes_update_line_item", object{
				"quote_id": quote.ID, "section_id": section.ID, "line_item_id": section.Lines[0].ID, "quantity_decimal": "9"}), ofSection),
			"after a delete": batch(step("quoter_quotes_sections_line_items_delete", object{
				"quote_id": quote.ID, "section_id": section.ID, "line_item_id": section.Lines[1].ID}), ofQuote),
		}[name]
		offer := s.ok("write", write)
		r.Edit(func(*msp.MSP) { section.Lines[0].Description = "Theirs" })
		r.requests()
		s.fails("write", confirm(offer), fault.NotConfirmed, "was changed")
		r.expectWrites(0)
		s.ok("write", confirm(s.ok("write", write))) // its own earlier step does not hold a delete back
	}
}

func TestUndoSaysThatALineMayBeItsWritesOwn(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, quote := r.unasked(), draft(r.Data()).ID
	r.Inject(sandbox.Fault{Method: http.MethodPost, PathContains: "line-items", Status: http.StatusBadGateway, Applied: true})
	lost := s.fails("write", batch(step("quoter_quotes_create_section", object{"quote_id": quote, "items": object{"name": "Ours"}}),
		r.addLine(quote, "{{step1.sections.-1.id}}")), fault.OutcomeUnknown)
	s.fails("write", object{"undo": lost.Get("details.write_id").Str}, fault.InvalidArguments, "it has gained lines (1), which may be", "whose answer was lost")
}
