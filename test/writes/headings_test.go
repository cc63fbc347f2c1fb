package writes_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestAFilesColumnIsFoundByAnotherNameUnlessItHasARival(t *testing.T) {
	t.Parallel()
	s := newRig(t, 3).unasked()
	for _, test := range []struct{ rows, guess, want string }{
		{"Item Code,Dealer Cost\nA1,7", "code || cost", "A17"},
		{"Customer,To do,Deadline\nAcme,Call,2027-03-01", "client || title || due_date", "AcmeCall2027-03-01"},
		{"Serial No.,New End Date\nA1,2027-03-01", "warranty_end", "2027-03-01"},
		{"Work Email,Seats\na@b.example,1", "email", "a@b.example"},
		{"Dealer Cost,Shipping Cost\n7,1", "cost", ""},
		{"Old Cost,Seats\n7,1", "cost", ""},
		{"Work Email,Manager Email\na@b.example,c@b.example", "email", ""},
		{"End Date,Support Expires\n2027-03-01,2027-04-01", "warranty_end", ""},
		{"Customer No,Seats\n7,1", "client", ""},
	} {
		arguments := forEach("SELECT "+test.guess+" AS value FROM list", step("quoter_suppliers_create", object{"name": "{{row.value}}"}))
		arguments["for_each"].(object)["sources"], arguments["dry_run"] = []object{{"name": "list", "text": test.rows}}, true
		if test.want == "" {
			s.fails("write", arguments, fault.InvalidArguments, "no such column")
		} else {
			contains(t, s.ok("write", arguments).Get("plan").Str, test.want)
		}
	}
}

func TestAGuessedColumnNeedsNoAlias(t *testing.T) {
	t.Parallel()
	arguments := forEach("SELECT list.warranty_end FROM list", step("quoter_suppliers_create", object{"name": "Until {{row.warranty_end}}"}))
	arguments["for_each"].(object)["sources"] = []object{{"name": "list", "text": "Serial No.,New End Date\nA1,2027-03-01"}}
	contains(t, newRig(t, 3).unasked().ok("write", arguments).Get("plan").Str, "Until 2027-03-01")
}
