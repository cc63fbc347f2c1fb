package tables

import (
	"context"
	"iter"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
)

func dataGapsTable() *Table {
	return findingsTable(
		Table{Name: "data_gaps", Row: "duplicate, missing or unmatched record", Strays: true, Note: "It reads every product whole, so filter by kind or client where you can."},
		[]survey{
			{product: catalog.Core, table: clientsTable, checks: []check{{kind: "duplicate_client", find: func(client cells, _ *calendar) finding {
				return gap(client.client.Name != client.client.given, "Several clients are named %s", client.client.given)
			}}}},
			strayClientSurvey(catalog.LifecycleManager, "unmatched_lifecycle_client"),
			strayClientSurvey(catalog.ControlMap, "unmatched_controlmap_client"),
			duplicateDeviceSurvey(), undatedDeviceSurvey(),
			{
				product: catalog.LifecycleManager, table: strayHardwareTable, request: Request{Columns: []string{"name"}},
				checks: []check{{kind: "unmatched_hardware", find: func(device cells, _ *calendar) finding {
					return gap(true, "%s in Lifecycle Manager matches no one device in Core", device.text("name"))
				}}},
			},
			{
				product: catalog.BackupRadar, table: backupsTable, request: Request{Columns: []string{"job", "device", "matched_by"}},
				checks: []check{{kind: "unmatched_backup", find: func(job cells, _ *calendar) finding {
					return gap(job.get("matched_by") == none, "The job %s of %s matches no one device", job.text("job"), job.text("device"))
				}}},
			},
			{
				product: catalog.Quoter, table: quotesTable, request: Request{Columns: []string{"name", "matched_by"}},
				checks: []check{{kind: "unmatched_quote", find: func(quote cells, _ *calendar) finding {
					return gap(quote.get("matched_by") == none, "The quote %s matches no one client", quote.text("name"))
				}}},
			},
			{
				product: catalog.Core, table: contractsTable, request: Request{Columns: []string{"name", "monthly_revenue"}},
				checks: []check{{kind: "unpriced_contract", find: func(contract cells, _ *calendar) finding {
					return gap(contract.get("monthly_revenue") == nil, "%s has no known price, billing period or status", contract.text("name"))
				}}},
			},
		})
}

func gap(condition bool, format string, args ...any) finding {
	return when(condition, "", "", format, args...)
}

func duplicateDeviceSurvey() survey {
	within := func(device cells, key string) string {
		if key == "" {
			return ""
		}
		return device.client.ID + " " + key
	}
	return survey{
		product: catalog.Core, table: devicesTable, request: Request{Columns: []string{"name", "type", "serial"}},
		checks: []check{
			{
				kind:    "duplicate_serial",
				twinKey: func(device cells) string { return within(device, names.SerialKey(device.text("serial"))) },
				find: func(device cells, _ *calendar) finding {
					return gap(true, "%s shares its serial number %s with another device", device.text("name"), device.text("serial"))
				},
			},
			{
				kind:    "duplicate_name",
				twinKey: func(device cells) string { return within(device, names.Host(names.Fold(device.text("name")))) },
				find: func(device cells, _ *calendar) finding {
					return gap(true, "Several devices are named %s", device.text("name"))
				},
			},
			{kind: "no_serial", find: func(device cells, _ *calendar) finding {
				return gap(device.get("type") != "virtual" && names.SerialKey(device.text("serial")) == "", "%s has no real serial number", device.text("name"))
			}},
		},
	}
}

func undatedDeviceSurvey() survey {
	isMatched := func(device cells) bool { return device.get("matched_by") != nil && device.get("matched_by") != none }
	return survey{
		product: catalog.Core, table: devicesTable, request: Request{Columns: []string{"name", "type", "matched_by", "purchased_on", "warranty"}},
		checks: []check{
			{kind: "unmatched_device", find: func(device cells, _ *calendar) finding {
				return gap(device.get("matched_by") == none, "%s matches no one device in Lifecycle Manager, so its dates are unknown", device.text("name"))
			}},
			{kind: "no_purchase_date", find: func(device cells, _ *calendar) finding {
				return gap(isMatched(device) && device.get("type") != "virtual" && device.get("purchased_on") == nil, "%s has no purchase date", device.text("name"))
			}},
			{kind: "no_warranty_date", find: func(device cells, _ *calendar) finding {
				return gap(isMatched(device) && device.get("warranty") == unknown, "%s has no warranty date", device.text("name"))
			}},
		},
	}
}

// strays declares an unlisted table of the records that another product has, and Core does not.
func strays(idPath string, rows func(context.Context, *loading) (iter.Seq[*row], error)) *Table {
	return &Table{Key: "id", rows: rows, Columns: ofClients(id("id", idPath, ""), text("name", "name", ""))}
}

func strayClientSurvey(product catalog.Domain, kind string) survey {
	table := func() *Table {
		return strays("client.[client_id,id].0", func(ctx context.Context, l *loading) (iter.Seq[*row], error) {
			known, err := l.roster(ctx, product)
			return func(yield func(*row) bool) {
				for _, next := range known.members {
					if next.client.ID == "" && !yield(&row{record: next.record, client: next.client}) {
						return
					}
				}
			}, err
		})
	}
	return survey{product: product, table: table, checks: []check{{kind: kind, find: func(client cells, _ *calendar) finding {
		return gap(true, "%s in %s matches no one client in Core", client.client.Name, product.Title())
	}}}}
}

func strayHardwareTable() *Table {
	return strays("id", func(ctx context.Context, l *loading) (iter.Seq[*row], error) {
		var core, lifecycle iter.Seq[*row]
		err := l.together(ctx, l.listInto(&core, coreHardware(), nil), l.listInto(&lifecycle, lifecycleHardware(), nil))
		return func(yield func(*row) bool) {
			var ids []string
			_, matches := matchHardware(core, lifecycle, func(r *row) { ids = append(ids, strings.Clone(r.text("id"))) })
			matched := map[string]bool{}
			for _, match := range matches {
				if match.found() {
					matched[ids[match.index]] = true
				}
			}
			for r := range lifecycle {
				if !matched[r.text("id")] && !yield(r) {
					return
				}
			}
		}, err
	})
}
