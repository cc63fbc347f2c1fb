package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

func warrantyOffersTable() *Table {
	ofLevels := func(value func([]serviceLevel) any) func(*row) any {
		return func(r *row) any {
			if levels := serviceLevels(r); len(levels) > 0 {
				return value(levels)
			}
			return nil
		}
	}
	return &Table{
		Name: "warranty_offers", Row: "device whose warranty ScalePad offers to extend", Key: "offer_id", Label: "device", Internal: true,
		products: catalog.Domains(catalog.LifecycleManager),
		Note:     "It takes a request for each client, so filter by client where you can.",
		rows:     lifecycleList("scalepad_lm_warranty_pricing_list").narrowed(onlyByClient).rows,
		Columns: ofClients(
			id("offer_id", "id", "Lifecycle Manager's id"),
			id("device_id", "hardware_asset_id", "Core's id of the device, where the offer names it").mayBeUnmatched(),
			text("device", "name", "Its host name").hosts().main(),
			label("type", "device_type", "The kind of device", "workstation", "server", "network"),
			text("serial", "serial_number", "Its serial number"),
			date("warranty_ends_on", "warranty_expiration_date", "The last day of its present cover").main(),
			computed("service_level", Text, "The preferred level, or else the cheapest", ofLevels(func(levels []serviceLevel) any { return orNull(levels[0].name) })).main(),
			computed("monthly_price", Money, "What the MSP would pay for that level; an estimate for servers", ofLevels(func(levels []serviceLevel) any { return levels[0].price })).main(),
			computed("other_prices", Text, "The other levels with their monthly prices, separated by semicolons", ofLevels(func(levels []serviceLevel) any {
				var others []string
				for _, level := range levels[1:] {
					others = append(others, fmt.Sprintf("%s: %.2f", level.name, level.price))
				}
				return orNull(strings.Join(others, "; "))
			})).nullIs(NotApplicable).main(),
			computed("highest_price", Money, "The monthly price of its dearest level", ofLevels(func(levels []serviceLevel) any {
				return max(levels[0].price, levels[len(levels)-1].price)
			})),
			computed(CurrencyColumn, Text, "Always USD", func(*row) any { return "USD" }),
		),
	}
}

type serviceLevel struct {
	name  string
	price float64
}

// serviceLevels returns an offer's levels that have a price: the preferred one, and then the others from the cheapest.
func serviceLevels(offer *row) []serviceLevel {
	var preferred, others []serviceLevel
	for _, record := range offer.record.Get("pricing_options").Array() {
		option := &row{record: record}
		price, isKnown := option.divided("monthly_unit_price_usd_subunits", 100).(float64)
		switch level := (serviceLevel{option.text("name", "id"), price}); {
		case !isKnown:
		case preferred == nil && option.flag("is_preferred") == true:
			preferred = append(preferred, level)
		default:
			others = append(others, level)
		}
	}
	slices.SortStableFunc(others, func(a, b serviceLevel) int { return cmp.Compare(a.price, b.price) })
	return append(preferred, others...)
}
