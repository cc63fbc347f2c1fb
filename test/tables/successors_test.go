package tables_test

import (
	"fmt"
	"maps"
	"testing"
)

func TestASuccessorStartsAboutWhenATermEnds(t *testing.T) {
	t.Parallel()
	const (
		old   = "2019-02-01"
		ends  = "2020-01-31"
		next  = "2020-02-01"
		later = "2190-01-31"
	)
	terms := []struct{ name, starts, ends, status, site string }{
		{"ahead", old, ends, "Active", ""}, {"AHEAD", next, later, "Active", ""},
		{"endless", old, ends, "Active", ""}, {"endless", "2020-01-28", "", "Active", ""},
		{"alongside", old, ends, "Active", ""}, {"alongside", "2019-06-01", later, "Active", ""},
		{"long after", old, ends, "Active", ""}, {"long after", "2020-06-01", later, "Active", ""},
		{"undated", old, ends, "Active", ""}, {"undated", "", later, "Active", ""},
		{"called off", old, ends, "Active", ""}, {"called off", next, later, "Suspended", ""},
		{"pair", old, ends, "Active", ""}, {"pair", old, ends, "Active", ""}, {"pair", next, later, "Active", ""},
		{"sites", old, ends, "Active", "Warehouse"}, {"sites", next, later, "Active", "Head Office"},
		{"overlapping", old, ends, "Active", ""}, {"overlapping", "2020-01-05", later, "Active", ""},
		{"small", old, ends, "Active", ""}, {"Small", next, later, "Active", ""},
		{"Sizes", old, ends, "Active", ""}, {"sizes", old, ends, "Active", ""}, {"sizes", next, later, "Active", ""},
		{"short", "2020-01-20", ends, "Active", ""},
	}
	// Each term becomes a copy of the list's first record, so that all are one client's.
	rewrite := func(records []any) (made []any) {
		if len(records) == 0 {
			return records
		}
		for i, term := range terms {
			record, id := maps.Clone(records[0].(object)), fmt.Sprint("t", i)
			size := pick(term.name == "Small" || term.name == "Sizes", 2, 21)
			maps.Copy(record, object{
				"id": id, "saas_asset_id": id, "name": term.name, "display_name": term.name, "product": object{"product_name": term.name},
				"status": term.status, "location": term.site, "is_free": false, "is_trial": false, "start_at": term.starts, "end_at": term.ends,
				"term":        object{"starts_at": term.starts, "ends_at": term.ends, "is_auto_renew": false, "billing_period": "MONTHLY"},
				"total_price": object{"amount": size}, "billing_cost_subunits": size, "pool": object{"capacity": size},
			})
			made = append(made, record)
		}
		return made
	}
	r := startRewritten(t, "UTC", rewrites{"/contracts": rewrite, "/agreements": rewrite, "/cs/v1/assets/saas": rewrite})
	r.want(t, "SELECT name FROM agreements WHERE has_successor ORDER BY 1", []any{"ahead"}, []any{"endless"}, []any{"pair"}, []any{"sizes"})
	// Only an agreement has a site.
	r.want(t, "SELECT name FROM contracts WHERE has_successor ORDER BY 1", []any{"ahead"}, []any{"endless"}, []any{"pair"}, []any{"sites"}, []any{"sizes"})
	r.want(t, "SELECT product FROM licenses WHERE has_successor ORDER BY 1", []any{"ahead"}, []any{"endless"}, []any{"pair"}, []any{"sites"}, []any{"sizes"})
	r.want(t, "SELECT name FROM attention JOIN contracts ON contract_id = record_id WHERE kind = 'contract_ending' ORDER BY 1",
		[]any{"alongside"}, []any{"called off"}, []any{"long after"}, []any{"overlapping"}, []any{"pair"}, []any{"short"}, []any{"Sizes"}, []any{"small"}, []any{"undated"})
}
