package product

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
	"scalepad-mcp/internal/sandbox/refusal"
)

const (
	dueSoonDays      = 90
	serviceLifeYears = 5
)

func assetRoutes() routes {
	const all = app + "/assets/hardware"
	return routes{
		"GET " + all:                                   listHardware,
		"GET " + all + "/lifecycles":                   listLifecycles,
		"GET " + all + "/metadata":                     hardwareMetadata,
		"POST " + all + "/overview":                    on(keyedDevice, hardwareOverview),
		"POST " + all + "/attached-initiatives/lookup": on(keyedDevice, attachedInitiatives),
		"POST " + all + "/attached-agreements/lookup":  on(keyedDevice, attachedAgreements),
		"GET " + cs + "/warranty/pricing":              on(queryClient, listWarrantyPrices),
		"GET " + cs + "/assets/saas":                   listLicences,
	}
}

func keyedDevice(c *call) (*msp.Device, error) {
	return hardware(c.ownedDevices(), c.Body.Get("hardware_key"))
}

func queryClient(c *call) (*msp.Client, error) {
	return c.client(c.Values.Get("client_id"))
}

// deviceType is Lifecycle Manager's spelling of Core's type.
func deviceType(d *msp.Device) string {
	first := min(1, len(d.Type))
	return d.Type[:first] + strings.ToLower(d.Type[first:])
}

// dueStatus picks a status by whether the date is unknown, past, soon or later.
func (c *call) dueStatus(date time.Time, unknown, past, soon, later string) string {
	switch days := c.daysUntil(date); {
	case date.IsZero():
		return unknown
	case days < 0:
		return past
	case days <= dueSoonDays:
		return soon
	}
	return later
}

func (c *call) warrantyStatus(d *msp.Device) string {
	return c.dueStatus(d.WarrantyEndsAt, "None", "Expired", "ExpirySoon", "Covered")
}

func (c *call) replacementStatus(d *msp.Device) any {
	return c.dueStatus(replacementDue(d), "Unknown", "Due", "DueSoon", "NotDue")
}

func replacementDue(d *msp.Device) time.Time {
	return cmp.Or(d.ReplacementDueAt, either(d.PurchasedAt.IsZero(), time.Time{}, d.PurchasedAt.AddDate(serviceLifeYears, 0, 0)))
}

// replacementCost is in whole units of the client's currency.
func replacementCost(d *msp.Device) any {
	if d.ReplacementCost != nil {
		return *d.ReplacementCost
	}
	return orNull(d.Model.PriceCents / msp.SubunitRatio(d.Client.Currency))
}

func (c *call) age(d *msp.Device) any {
	return either[any](d.PurchasedAt.IsZero(), nil, math.Round(10*d.AgeYears(c.Today))/10)
}

func unsupported(d *msp.Device) bool { return strings.HasPrefix(d.OS, "Windows 10") }

// plans gives each device's initiatives that are not archived, oldest first.
func (c *call) plans() map[*msp.Device][]*msp.Initiative {
	plans := map[*msp.Device][]*msp.Initiative{}
	for _, initiative := range those(c.Initiatives, func(i *msp.Initiative) bool { return !i.Archived }) {
		for _, asset := range initiative.Assets {
			plans[asset.Device] = append(plans[asset.Device], initiative)
		}
	}
	return plans
}

func listHardware(c *call) (any, error) {
	c.filterBy("client_id", "client.id")
	for name := range c.Values {
		// These change what a filter means in ways that the contract does not spell out.
		if strings.HasPrefix(name, "filter_") {
			c.List.Where(name, listing.Equal, c.Values.Get(name))
		}
	}
	return c.page("", func() *listing.Table {
		plans := c.plans()
		view := func(d *msp.Device) object { return c.hardwareRow(d, plans[d]) }
		return listing.NewTable(c.ownedDevices(), view, listing.Fields[*msp.Device]{
			"client.id":                  func(d *msp.Device) any { return d.Client.LifecycleID },
			"search":                     func(d *msp.Device) any { return []string{d.Name, d.Serial, d.Model.Number} },
			"age":                        c.age,
			"assignedenduser":            func(d *msp.Device) any { return d.User != nil },
			"client.license":             func(d *msp.Device) any { return licenceTier(d.Client) },
			"hasscalepadwarranty":        func(*msp.Device) any { return false },
			"initiativecount":            func(d *msp.Device) any { return len(plans[d]) > 0 },
			"integrationsources":         func(*msp.Device) any { return rmm().brand },
			"manufacturer.name":          func(d *msp.Device) any { return d.Model.Manufacturer },
			"processor":                  func(d *msp.Device) any { return orNull(d.Model.CPU) },
			"unsupportedoperatingsystem": func(d *msp.Device) any { return unsupported(d) },
			"type":                       func(d *msp.Device) any { return []string{deviceType(d), d.Type, strings.ToLower(d.Type)} },
			"replacement_status":         c.replacementStatus,
			"warranty":                   func(d *msp.Device) any { return c.warrantyStatus(d) },
			"warrantycoverage":           func(d *msp.Device) any { return !d.WarrantyEndsAt.Before(c.Today) },
		})
	})
}

// hardwareMetadata lists the values of the filters that take one of a few words.
func hardwareMetadata(c *call) (any, error) {
	filter := func(key string, value func(*msp.Device) string) object {
		values := map[string]bool{}
		for _, d := range c.Devices {
			values[value(d)] = true
		}
		options := []object{}
		for _, value := range slices.Sorted(maps.Keys(values)) {
			options = append(options, object{"value": value, "label": value})
		}
		return object{"key": key, "is_available": true, "operators": []object{{"value": "eq"}, {"value": "in"}}, "options": options}
	}
	return object{"filters": object{"data": []object{
		filter("type", deviceType),
		filter("warranty", c.warrantyStatus),
		filter("manufacturer.name", func(d *msp.Device) string { return d.Model.Manufacturer }),
	}}}, nil
}

func (c *call) hardwareRow(d *msp.Device, plans []*msp.Initiative) object {
	latest := object{"id": nil, "name": nil, "status": nil, "count": 0}
	if len(plans) > 0 {
		last := plans[len(plans)-1]
		latest = object{"id": last.ID, "name": last.Name, "status": last.Status, "count": len(plans)}
	}
	return object{
		"id": d.LifecycleID, "client": labelled(d.Client), "name": d.Name, "type": deviceType(d),
		"serial_number": d.Serial, "model": d.Model.Number, "manufacturer": d.Model.Manufacturer,
		"site": object{"id": d.Site.LifecycleID, "name": d.Site.Name}, "location_name": d.Site.Name,
		"assigned_user_name": ifAny(d.User, (*msp.Contact).Name), "last_logged_in_user_name": ifAny(d.User, login),
		"mac_addresses": []string{d.MAC}, "integration_sources": []string{rmm().brand}, "supported_features": []string{},
		"ram_bytes": orNull(d.RAMBytes), "storage_bytes": orNull(d.DiskBytes),
		"processor": object{"manufacturer": orNull(cpuMaker(d)), "model": orNull(d.Model.CPU)},
		"operating_system": object{
			"name": orNull(d.OS), "version": nil, "edition": nil, "build": nil,
			"version_status": either(d.OS == "", "Unknown", either(unsupported(d), "Out", "In")),
		},
		"purchased_at": stamp(d.PurchasedAt), "replacement_due_date": stamp(replacementDue(d)),
		"replacement_status": c.replacementStatus(d),
		"last_check_in_at":   stamp(d.CheckedInAt), "warranty_expires_at": stamp(d.WarrantyEndsAt),
		"warranty_is_expired": either[any](d.WarrantyEndsAt.IsZero(), nil, d.WarrantyEndsAt.Before(c.Today)),
		"warranty_status":     c.warrantyStatus(d), "renewal_available": d.Renewal != nil, "has_scalepad_coverage": false,
		"latest_initiative": latest, "record_created_at": stamp(d.CreatedAt), "asset_reference_id": d.SourceID,
		"is_hidden": d.Hidden, "custom_fields": nil,
	}
}

func listLifecycles(c *call) (any, error) {
	return c.page("", func() *listing.Table {
		return listing.NewTable(c.ownedDevices(), lifecycle, listing.Fields[*msp.Device]{
			"client_id": func(d *msp.Device) any { return d.Client.LifecycleID },
		})
	})
}

func lifecycle(d *msp.Device) object {
	return object{
		"client_id": d.Client.LifecycleID, "name": d.Name, "serial_number": orNull(d.Serial),
		"manufacturer": d.Model.Manufacturer, "model": d.Model.Number, "purchase_date": stamp(d.PurchasedAt),
		"warranty_expiry_date": stamp(d.WarrantyEndsAt), "manufacturer_expiry_date": stamp(d.WarrantyEndsAt),
		"warranty_expiry_date_source": either[any](d.WarrantyEndsAt.IsZero(), nil, "Manufacturer"),
	}
}

func hardwareOverview(c *call, d *msp.Device) (any, error) {
	return object{
		"display_title": d.Name, "category": deviceType(d), "client": labelled(d.Client), "location_name": d.Site.Name,
		"assigned_user_name": ifAny(d.User, (*msp.Contact).Name), "os_version": orNull(d.OS), "cpu_model": orNull(d.Model.CPU),
		"coverage_status": c.warrantyStatus(d), "hardware_purchase_date": stamp(d.PurchasedAt),
		"warranty_expiration_date": stamp(d.WarrantyEndsAt), "last_check_in_at": stamp(d.CheckedInAt),
		"replacement": object{"cost": replacementCost(d)}, "can_renew_hardware": d.Renewal != nil,
		"can_link_to_initiative": true, "can_link_to_agreement": true, "is_hidden": d.Hidden,
		"data_sources": []string{rmm().brand}, "unique_key": uniqueKey(d), "asset_reference_id": d.SourceID,
	}, nil
}

func attachedInitiatives(c *call, d *msp.Device) (any, error) {
	ids, roles := []string{}, []object{}
	for _, initiative := range c.plans()[d] {
		asset := those(initiative.Assets, func(asset msp.Asset) bool { return asset.Device == d })[0]
		ids, roles = append(ids, initiative.ID), append(roles, object{"initiative_id": initiative.ID, "budget_role": asset.Role})
	}
	return object{"initiative_ids": ids, "initiatives": roles}, nil
}

func listWarrantyPrices(c *call, client *msp.Client) (any, error) {
	c.filterBy("warranty_type", "warranty_type")
	return c.page(client.ID, func() *listing.Table {
		return listing.NewTable(those(client.Devices, func(d *msp.Device) bool { return d.Renewal != nil }), c.warrantyPrice)
	})
}

func (c *call) warrantyPrice(d *msp.Device) object {
	option := func(id, name string, cents int, preferred bool) object {
		return object{
			"id": id, "name": name, "monthly_unit_price_usd_subunits": cents, "is_preferred": preferred,
			"dynamic_monthly_unit_prices_by_total_coverage_years": nil,
		}
	}
	return object{
		"id": d.Renewal.ID, "client": labelled(d.Client), "hardware_asset_id": either[any](d.Renewal.Unlinked, nil, d.ID),
		"name": d.Name, "device_type": deviceType(d), "manufacturer": d.Model.Manufacturer, "model": d.Model.Number, "serial_number": d.Serial,
		"warranty_type":            either(d.Type == msp.Workstation, "WorkstationAssurance", "InfrastructureProtection"),
		"warranty_expiration_date": stamp(d.WarrantyEndsAt), "age_in_years": c.age(d),
		"renewal_start_date":              stamp(either(d.WarrantyEndsAt.After(c.Today), d.WarrantyEndsAt, c.Today)),
		"is_warranty_information_blurred": false, "is_continuous_renewal_policy_applied": false,
		"pricing_options": []object{
			option("FourHour", "Four-hour response", d.Renewal.PremiumCents, false),
			option("NextBusinessDay", "Next business day", d.Renewal.MonthlyCents, true),
		},
	}
}

// listLicences refuses a filter that names an unlicensed client, and otherwise leaves such clients out.
func listLicences(c *call) (any, error) {
	for _, filter := range those(c.List.Filters, func(f listing.Filter) bool { return f.Field == "client.id" }) {
		for _, id := range filter.AnyOf[0].Values {
			if client, err := c.client(id); err == nil && client.Unlicensed {
				return nil, refusal.New(http.StatusForbidden, "You may not use this resource.")
			}
		}
	}
	licensed := those(c.Licences, func(l *msp.Licence) bool { return !l.Client.Unlicensed })
	return list(c, licensed, licence, clientFields(func(l *msp.Licence) *msp.Client { return l.Client }), listing.Fields[*msp.Licence]{
		"search":       func(l *msp.Licence) any { return []string{l.Client.Name, l.SKU.Name} },
		"product.id":   func(l *msp.Licence) any { return l.SKU.Code },
		"is_paid":      func(l *msp.Licence) any { return l.SKU.Paid() },
		"client_name":  func(l *msp.Licence) any { return l.Client.Name },
		"product_name": func(l *msp.Licence) any { return l.SKU.Name },
		"capacity":     func(l *msp.Licence) any { return seats(l, l.Capacity) },
		"utilized":     func(l *msp.Licence) any { return seats(l, l.Used) },
	})
}

func licence(l *msp.Licence) object {
	return object{
		"saas_asset_id": l.LifecycleID, "client": labelled(l.Client), "status": licenceStatus(l), "term": licenceTerm(l),
		"product":  object{"saas_product_id": l.SKU.Code, "product_name": l.SKU.Name, "category": "Productivity"},
		"is_trial": l.SKU.Trial, "is_free": l.SKU.Free, "is_unlimited_capacity": l.SKU.Unlimited,
		"pool": with(seatPool(l), object{"available": seats(l, max(l.Capacity-l.Used, 0))}),
	}
}
