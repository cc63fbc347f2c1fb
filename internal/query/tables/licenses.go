package tables

import (
	"context"
	"iter"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
)

// placeholderSeats is the smallest capacity that Microsoft reports for a product without a limit. Core has no flag for those.
const placeholderSeats = 10_000

func licensesTable() *Table {
	seats := func(path string) func(*row) (float64, bool) {
		return func(r *row) (float64, bool) { return r.number("pool." + path) }
	}
	bought, used := seats("capacity"), seats("utilized")
	isUnlimited := func(r *row) bool {
		capacity, _ := bought(r)
		return r.flag("is_unlimited_capacity") == true || r.extra == catalog.Core && capacity >= placeholderSeats
	}
	isPaid := func(r *row) any {
		if r.extra == catalog.Core { // Core's record does not tell
			return nil
		}
		return r.flag("is_free") != true && r.flag("is_trial") != true
	}
	return &Table{
		Name: "licenses", Row: "SaaS product at a client", Key: "license_id", Label: "product", rows: licenseRows, CoreStandsIn: true,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "ScalePad holds no prices of licences. A client that Lifecycle Manager does not cover has Core's rows, without is_paid and unused_seats.",
		Columns: ofClients(
			computed("license_id", ID, "Lifecycle Manager's id, or else Core's", func(r *row) any { return orNull(r.text("saas_asset_id", "id")) }),
			computed("product", Text, "Such as Microsoft 365 Business Premium", func(r *row) any { return orNull(r.text("product.product_name", "product.name")) }).main(),
			label("status", "status", "Whether it is in force", "enabled", "suspended", "unknown"),
			computed("is_paid", Boolean, "Neither free nor a trial", isPaid).main(),
			computed("seats", Integer, "Bought; null if unlimited or not reported", func(r *row) any {
				if count, isKnown := bought(r); isKnown && !isUnlimited(r) {
					return int64(count)
				}
				return nil
			}).expectedOf("limited", func(r *row) bool { return !isUnlimited(r) }, nil).main(),
			integer("used_seats", "pool.utilized", "Assigned to someone").main(),
			computed("unused_seats", Integer, "Paid for and not assigned, never below 0; 0 if free, on trial, unlimited or suspended", func(r *row) any {
				if isPaid(r) == false || isUnlimited(r) || r.word("status") == "suspended" {
					return int64(0)
				}
				capacity, hasCapacity := bought(r)
				if assigned, hasAssigned := used(r); hasCapacity && hasAssigned && isPaid(r) == true {
					return int64(max(capacity-assigned, 0))
				}
				return nil
			}).main(),
			date("ends_on", "term.ends_at", "The end of its term").main(),
			flag("auto_renews", "term.is_auto_renewed", "Whether it renews by itself").main(),
			successorColumn(catalog.LifecycleManager, "Renewed: a paid licence of the same product, with at least half the seats, starts as it ends", func(r *row) term {
				seats, _ := bought(r)
				return term{
					name: r.text("product.product_name", "product.name"), starts: r.date("term.starts_at"), ends: r.date("term.ends_at"),
					size: seats, isAgreed: isPaid(r) != false && r.word("status") != "suspended",
				}
			}),
		),
	}
}

// licenseRows reads Lifecycle Manager, which knows what is paid for, and Core for the clients that it does not cover.
func licenseRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	l.isAttributed = true
	own, err := lifecycleList("scalepad_lm_saas_assets_list").rows(ctx, l)
	isUncovered := func(gap Gap) bool { return gap.Product == catalog.LifecycleManager && gap.Reason == NotEnrolled }
	if err != nil || !slices.ContainsFunc(l.gaps, isUncovered) {
		return own, err
	}
	for range rowsWhere(own, func(r *row) bool { return r.client.ID == "" }) {
		return own, nil // an unmatched client may be one of the uncovered, whose licences would then count twice
	}
	synced, err := l.list(ctx, coreList("scalepad_core_saas_assets_list"), nil)
	if err != nil {
		return own, l.doWithout(catalog.Core, err)
	}

	uncovered, unknown := map[string]bool{}, slices.DeleteFunc([]string{"is_paid", "unused_seats"}, func(name string) bool { return !l.uses(name) })
	for i, gap := range l.gaps {
		if isUncovered(gap) {
			l.gaps[i].Columns = unknown
			for _, client := range gap.Clients {
				uncovered[client.ID] = true
			}
		}
	}
	if len(unknown) == 0 {
		l.gaps = slices.DeleteFunc(l.gaps, isUncovered)
	}
	return concatRows(own, rowsWhere(synced, func(r *row) bool {
		r.extra = catalog.Core
		return uncovered[r.client.ID]
	})), nil
}
