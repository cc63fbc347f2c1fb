package product

import (
	"scalepad-mcp/internal/sandbox/listing"
	"scalepad-mcp/internal/sandbox/msp"
)

func (c *call) agreement(id string) (*msp.Contract, error) {
	return findBy(c.Contracts, "agreement", id, func(contract *msp.Contract) string { return contract.AgreementID })
}

func pathAgreement(c *call) (*msp.Contract, error) { return c.agreement(c.idAt(0)) }

func listAgreements(c *call) (any, error) {
	return list(c, c.Contracts, c.agreementRow, clientFields(func(a *msp.Contract) *msp.Client { return a.Client }), listing.Fields[*msp.Contract]{
		"cost_type":  func(*msp.Contract) any { return "Actual" },
		"auto_renew": func(a *msp.Contract) any { return []string{either(a.AutoRenews, "Yes", "No"), "Either"} },
		"expiry":     c.expiry,
		"is_expired": func(a *msp.Contract) any { return c.expiry(a) == "Expired" },
	})
}

func (c *call) expiry(a *msp.Contract) any {
	switch days := c.daysUntil(a.EndsAt); {
	case a.EndsAt.IsZero():
		return nil
	case days < 0:
		return "Expired"
	case days <= 30:
		return "ZeroToThirty"
	case days <= 60:
		return "ThirtyOneToSixty"
	case days <= 90:
		return "SixtyOneToNinety"
	}
	return "NinetyPlus"
}

func (c *call) agreementRow(a *msp.Contract) object {
	nextDue := a.StartsAt
	for nextDue.Before(c.Today) {
		nextDue = nextDue.AddDate(0, either(a.Annual, 12, 1), 0)
	}
	return with(dated(a.Record, object{}), object{
		"id": a.AgreementID, "external_id": a.SourceID, "client": labelled(a.Client), "source": "PsaSync", "name": a.Name,
		"display_name": nil, "description": nil, "location": nil, "status": either(a.Status == "ACTIVE", "Active", "Inactive"),
		"is_third_party": a.Type == "3RD_PARTY", "start_at": stamp(a.StartsAt), "end_at": stamp(a.EndsAt),
		"billing_cycle": either(a.Annual, "Annually", "Monthly"), "total_price": dollars(a.PriceCents()), "currency_code": currency,
		"is_billable": true, "is_hidden": false, "is_recurring": true, "is_auto_renew": a.AutoRenews, "should_budget_past_end_date": a.AutoRenews,
		"parent_agreement_external_id": ifAny(a.Parent, func(parent *msp.Contract) string { return parent.SourceID }),
		"notify_days_before_end_date":  nil, "notify_end_at_date": nil, "last_synced_at": stamp(c.Today),
		"billing_cost_subunits": a.PriceCents(), "billing_cost_currency_code": currency, "billing_cost_type": "Actual",
		"billing_next_due_at": stamp(nextDue), "billing_number_of_seats": a.Quantity, "assets_count": 0, "line_items_count": 1,
	})
}

func agreementDetail(c *call, a *msp.Contract) (any, error) {
	line := object{
		"agreement_item_id": a.SourceID + "-1", "agreement_id": a.AgreementID, "product_id": a.Product.ID, "client": labelled(a.Client),
		"name": a.Product.Name, "status": a.Status, "price_type": "UNIT", "quantity": a.Units(), "is_billable": true,
		"unit_price": dollars(a.Product.PriceCents), "total_price": dollars(a.PriceCents()), "currency_code": currency,
		"record_created_at": stamp(a.CreatedAt),
	}
	return object{"agreement": with(c.agreementRow(a), object{
		"linked_agreement_id": a.AgreementID, "impact": "Unspecified", "assets": []any{}, "line_items": []object{line},
	})}, nil
}
