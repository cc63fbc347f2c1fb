package writes_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

// quoteEdits returns a colleague's edits of each record that the quote has so far. Only a comparison of the whole sees those that start with "whole".
func quoteEdits(r *rig, quote *msp.Quote) (names []string, edits map[string]func()) {
	edits = map[string]func(){"number": func() { quote.CustomNumber = "Theirs" }, "whole owner": func() { r.giveAnotherOwner(quote) }}
	names = []string{"number", "whole owner"}
	if len(quote.Sections) == 0 || lastOf(quote.Sections).Name != "Ours" {
		return names, edits
	}
	section := lastOf(quote.Sections)
	names, edits["name"] = append(names, "name"), func() { section.Name = "Theirs" }
	if len(section.Lines) > 0 {
		line := section.Lines[0]
		names = append(names, "price", "whole interval")
		edits["price"], edits["whole interval"] = func() { line.PriceCents = 14000 }, func() { line.Interval = "monthly" }
	}
	return names, edits
}

func TestUndoOfAStoppedBatchDeletesNoEditSilently(t *testing.T) {
	t.Parallel()
	stops := []sandbox.Fault{{Method: http.MethodPost, Skip: 1}, {Method: http.MethodPost, Skip: 2}, {Method: http.MethodPatch}, {Method: http.MethodPatch, Skip: 1}}
	for at, stop := range stops {
		for _, lost := range []bool{false, true} {
			t.Run(fmt.Sprintf("step %d lost %t", at+2, lost), func(t *testing.T) {
				t.Parallel()
				r, dice := newRig(t, 15), rand.New(rand.NewPCG(1, uint64(at)))
				s := r.unasked()
				for n := range 12 { // no edit and each of five, with and without a resume
					name, choice, resumes := fmt.Sprint("Quote ", n), n/2-1, n%2 == 1
					write := r.wholeQuote(name)
					write["steps"] = append(write["steps"].([]object),
						step("quoter_quotes_update_line_item", object{"quote_id": "{{step1.id}}", "section_id": "{{step2.sections.-1.id}}",
							"line_item_id": "{{step3.sections.-1.line_items.-1.id}}", "description": "On site"}),
						step("quoter_quotes_update", object{"quote_id": "{{step1.id}}", "comments": "Ours"}))
					failure := stop
					if failure.Status = http.StatusConflict; lost {
						failure.Status, failure.Applied = http.StatusBadGateway, true
					}
					mend := r.Inject(failure)
					receipt := gjson.Parse(s.Call(t, "scalepad_write", write).Text)
					mend()
					id, quote := receipt.Get("write_id").Str+receipt.Get("details.write_id").Str, r.quoteNamed(name)
					resume := func() { s.Call(t, "scalepad_write", object{"resume": id}) }
					editsFirst := dice.IntN(4) > 0
					if resumes && !editsFirst {
						resume()
					}
					names, edits := quoteEdits(r, quote)
					if choice >= len(names) {
						continue
					}
					if choice >= 0 {
						edits[names[choice]]()
					}
					if resumes && editsFirst {
						resume()
					}
					undone := s.Call(t, "scalepad_write", object{"undo": id}).Text
					isKept, warns := slices.Contains(r.Data().Quotes, quote), strings.Contains(undone, "could not all be checked")
					switch {
					case choice < 0 && lost && stop.Method == http.MethodPost: // nothing tells whose section or line it has gained
					case choice < 0 && (isKept || warns && !lost):
						t.Errorf("no edit, resumed %t: %s", resumes, undone)
					case choice >= 0 && !isKept && (!lost || !warns || !strings.HasPrefix(names[choice], "whole")):
						t.Errorf("%s was deleted, resumed %t: %s", names[choice], resumes, undone)
					}
				}
			})
		}
	}
}

func TestAMendedStepCannotStandWhereAnotherWasSent(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s := r.unasked()
	create := func(name string) object {
		return step("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": name})
	}
	r.Inject(sandbox.Fault{Method: http.MethodPost, Route: createRoute, Status: http.StatusUnprocessableEntity, Skip: 1, Times: 1})
	id := s.fails("write", batch(create("A"), create("B"), create("C")), fault.Rejected).Get("details.write_id").Str
	r.requests()
	s.fails("write", object{"resume": id, "steps": []object{create("B2"), create("C"), create("D")}}, fault.InvalidArguments, "Step 1 has already been sent with other")
	r.expectWrites(0)
	s.ok("write", object{"resume": id, "steps": []object{create("A"), create("B2"), create("C"), create("D")}})
	r.expectWrites(3)
}

func TestUndoKeepsWhatSomeoneHasArchived(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, client := r.unasked(), r.Data().Clients[0].LifecycleID
	for kind, name := range map[string]string{"initiative": "name", "goal": "title"} {
		create := step("lm_"+kind+"s_create", object{"client_key": client, name: "Ours"})
		made := s.ok("write", batch(create))
		s.ok("lm_"+kind+"s_archive", object{kind + "_id": map[string]string{"initiative": lastOf(r.Data().Initiatives).ID, "goal": lastOf(r.Data().Goals).ID}[kind]})
		s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "someone has since archived it")

		made = s.ok("write", batch(create, step("lm_"+kind+"s_archive", object{kind + "_id": "{{step1.id}}"})))
		contains(t, s.undo(made).Get("summary").Str, "delete 1 "+kind)
	}
}

func TestAnUndoWithNothingToDoSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s := r.unasked()
	made := s.ok("lm_initiatives_create", object{"client_key": r.Data().Clients[0].LifecycleID, "name": "Ours"})
	s.undo(s.ok("lm_initiatives_delete", object{"id": r.newest().ID}))
	s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "What it created has been deleted", "another id")

	made = s.ok("write", r.wholeQuote("Discounted"))
	line := lastOf(lastOf(r.quoteNamed("Discounted").Sections).Lines)
	r.Edit(func(*msp.MSP) { line.DiscountType, line.Discount = "percentage", 10 })
	s.fails("write", object{"undo": made.Get("write_id").Str}, fault.InvalidArguments, "since changed its discount.")
}
