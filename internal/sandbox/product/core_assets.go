package product

import (
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// activeWithin is how recently a SaaS user must have signed in, as of the last sync, to count as active.
const activeWithin = 30 * 24 * time.Hour

func coreDevice(d *msp.Device) object {
	view := object{
		"name": d.Name, "client": named(d.Client), "type": d.Type, "serial_number": orNull(d.Serial),
		"manufacturer":  object{"id": makerID(d.Model.Manufacturer), "name": d.Model.Manufacturer},
		"model":         object{"number": d.Model.Number, "description": d.Model.Description},
		"location_name": d.Site.Name, "address": locatedAddress(d.Site), "mac_addresses": []string{d.MAC},
		"last_login_user": ifAny(d.User, login), "configuration": configuration(d), "software": software(d),
	}
	// The contract does not let this be null.
	if d.User != nil {
		view["contact"] = idOnly(d.User)
	}
	return synced(rmm(), d.Record, view)
}

func makerID(name string) any {
	if name == "" {
		return nil
	}
	return "maker-" + strings.ToLower(strings.ReplaceAll(name, " ", "-"))
}

func login(user *msp.Contact) string {
	return `CORP\` + strings.ToLower(user.First)
}

func cpuMaker(d *msp.Device) string {
	maker, _, _ := strings.Cut(d.Model.CPU, " ")
	return maker
}

func configuration(d *msp.Device) object {
	var disks any
	if d.DiskBytes > 0 {
		disks = []object{{"name": "System", "total_bytes": d.DiskBytes, "used_bytes": d.UsedBytes}}
	}
	return object{
		"cpu":       object{"name": orNull(d.Model.CPU), "manufacturer_name": orNull(cpuMaker(d)), "manufacturer_id": makerID(cpuMaker(d))},
		"ram_bytes": orNull(d.RAMBytes), "disks": disks,
	}
}

func software(d *msp.Device) object {
	office := object{"name": nil, "version": nil}
	if d.Type == msp.Workstation {
		office = object{"name": "Microsoft 365 Apps", "version": "16.0"}
	}
	return object{
		"operating_system": orNull(d.OS), "office_suite_info": office,
		"antivirus_info": object{"status": orNull(d.Antivirus), "definition_status": orNull(d.Definitions)},
	}
}

func saasProduct(sku *msp.SKU) object {
	return object{
		"id": sku.ID, "name": sku.Name, "category": "Productivity",
		"manufacturer":     object{"id": makerID("Microsoft"), "name": "Microsoft"},
		"manufacturer_sku": object{"id": "microsoft-" + sku.ID, "name": sku.Code},
	}
}

func licenceStatus(l *msp.Licence) string {
	if l.Suspended {
		return "suspended"
	}
	return "enabled"
}

func licenceTerm(l *msp.Licence) object {
	return object{"starts_at": stamp(l.CreatedAt), "ends_at": stamp(l.EndsAt), "is_auto_renewed": l.AutoRenews}
}

// seats is null where the pool reported nothing.
func seats(l *msp.Licence, number int) any {
	if l.Unreported {
		return nil
	}
	return number
}

func seatPool(l *msp.Licence) object {
	return object{"capacity": seats(l, l.Capacity), "utilized": seats(l, l.Used), "suspended": seats(l, 0), "grace_period_warning": seats(l, 0)}
}

func subscription(l *msp.Licence) object {
	return object{
		"id": l.SubscriptionID, "commerce_subscription_id": l.SourceID, "status": licenceStatus(l),
		"license_count": seats(l, l.Capacity), "billing_cycle_name": "Annual",
	}
}

func coreLicence(l *msp.Licence) object {
	pool := seatPool(l)
	pool["type"] = "SEAT"
	return synced(saas(), l.Record, object{
		"client": named(l.Client), "product": saasProduct(l.SKU), "status": licenceStatus(l),
		"tenant_domain": l.Client.Domain, "term": licenceTerm(l), "pool": pool,
		"subscriptions": []object{with(subscription(l), object{
			"type": "license", "friendly_name": l.SKU.Name, "term": licenceTerm(l),
			"provider_name": "Cloudharbour Distribution", "partner_tier": "indirect", "csp_tier": "tier2",
		})},
	})
}

func coreSeat(s *msp.Seat) object {
	authentication := object{"is_mfa_enabled": false, "mfa_methods": []string{}, "default_mfa_method": nil}
	if s.MFA {
		authentication = object{"is_mfa_enabled": true, "mfa_methods": []string{"app", "sms"}, "default_mfa_method": "app"}
	}
	l := s.Licence
	return synced(saas(), s.Record, object{
		"client": named(l.Client), "contact": ifAny(s.Contact, idOnly), "product": saasProduct(l.SKU),
		"asset":          object{"id": l.ID, "status": licenceStatus(l)},
		"term":           object{"starts_at": stamp(l.CreatedAt), "ends_at": stamp(l.EndsAt)},
		"subscription":   with(subscription(l), object{"is_auto_renewed": l.AutoRenews}),
		"activity":       object{"last_active_at": stamp(s.LastActiveAt), "is_active": s.UpdatedAt.Sub(s.LastActiveAt) < activeWithin},
		"authentication": authentication, "is_admin": s.Admin,
	})
}
