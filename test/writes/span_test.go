package writes_test

import (
	"testing"

	"scalepad-mcp/internal/fault"
)

func TestAMeetingIsNotMovedWithoutItsEnd(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	id := s.ok("lm_meetings_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "title": "Ours",
		"starts_at": "2030-03-12T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}).Get("id").Str
	r.requests()
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z"}, fault.InvalidArguments, "2030-03-19T15:00:00Z keeps its length")
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-05T14:00:00Z"}, fault.InvalidArguments, "2030-03-05T15:00:00Z keeps its length")
	s.fails("lm_meetings_update", object{"id": id, "ends_at": "2030-03-12T13:00:00Z"}, fault.InvalidArguments, "end before it starts")
	s.fails("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}, fault.InvalidArguments, "end before it starts")
	r.expectWrites(0)

	s.undo(s.ok("lm_meetings_update", object{"id": id, "starts_at": "2030-03-12T14:50:00Z"}))
	s.ok("lm_meetings_update", object{"id": id, "starts_at": "2030-03-12T13:30:00Z"})
	s.ok("write", batch(step("lm_meetings_update", object{"id": id, "ends_at": "2030-03-19T15:00:00Z"}),
		step("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z"})))
	contains(t, s.ok("lm_meetings_get", object{"id": id}).Get("meeting.[starts_at,ends_at]").Raw, "2030-03-19T14:00", "2030-03-19T15:00")
}

func TestAnUndoLeavesALengthenedMeetingAndRestoresTheRest(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	id := s.ok("lm_meetings_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "title": "Ours",
		"starts_at": "2030-03-12T14:00:00Z", "ends_at": "2030-03-12T15:00:00Z"}).Get("id").Str
	receipt := s.ok("write", batch(step("lm_meetings_update", object{"id": id, "title": "Renamed"}),
		step("lm_meetings_update", object{"id": id, "starts_at": "2030-03-19T14:00:00Z", "ends_at": "2030-03-19T15:00:00Z"})))
	s.ok("lm_meetings_update", object{"id": id, "ends_at": "2030-03-19T16:00:00Z"})
	contains(t, s.undo(receipt).Raw, "someone has since changed its ends_at")
	contains(t, s.ok("lm_meetings_get", object{"id": id}).Get("meeting.[title,starts_at,ends_at]").Raw, "Ours", "2030-03-19T14:00", "2030-03-19T16:00")
}

func TestNewSeatsAreNotSentWithTheOldTotal(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	id := s.ok("lm_agreements_create", object{"client_key": object{"id": r.Data().Clients[0].LifecycleID}, "create_payload": object{
		"title": "Video calls", "billing_cost_subunits": 15000, "billing_per_seat_cost_subunits": 1500, "billing_number_of_seats": 10,
		"billing_cycle": "Monthly", "billing_start_at": "2030-01-01", "billing_cost_type": "Actual", "billing_is_auto_renew": true,
		"impact": "Low", "is_third_party": true, "status": "Active", "billing_cost_currency_code": "USD", "is_billable": true,
		"should_budget_past_end_date": false, "notify_days_before_end_date": 30,
	}}).Get("agreement_id").Str
	update := func(fields object) object { return object{"agreement_id": id, "update_payload": fields} }
	r.requests()
	s.fails("lm_agreements_update", update(object{"billing_number_of_seats": 20}), fault.InvalidArguments, "would stay 15000", "becomes 30000")
	s.fails("lm_agreements_update", update(object{"billing_per_seat_cost_subunits": 1600}), fault.InvalidArguments, "becomes 16000")
	r.expectWrites(0)

	s.ok("lm_agreements_update", update(object{"title": "Renamed"}))
	s.undo(s.ok("lm_agreements_update", update(object{"billing_number_of_seats": 20, "billing_cost_subunits": 30000})))
	s.undo(s.ok("lm_agreements_update", update(object{"billing_number_of_seats": 20, "billing_cost_subunits": 15000})))
	s.ok("lm_agreements_update", update(object{"billing_cost_subunits": 14000})) // a flat price, which seats do not move
	s.ok("lm_agreements_update", update(object{"billing_number_of_seats": 12}))
}

func TestAnAgreementItemsNewQuantityOrPriceIsNotSentWithTheOldTotal(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	r.answer("GET /cs/v1/agreements/{id}", `{"agreement":{"line_items":[{"agreement_item_id":"i1","name":"Seats","description":null,"start_at":null,"end_at":null,`+
		`"quantity":10,"unit_price":15,"total_price":150,"currency_code":"USD","price_type":"Actual","is_billable":true}]}}`)
	s := r.unasked()
	update := func(fields object) object {
		return object{"agreement_id": r.Data().Agreements[0].ID, "agreement_item_id": "i1", "agreement_item": fields}
	}
	s.fails("lm_agreements_items_update", update(object{"quantity": 12.5}), fault.InvalidArguments, "would stay 15000", "becomes 18750")
	s.fails("lm_agreements_items_update", update(object{"unit_price_subunits": 1600}), fault.InvalidArguments, "becomes 16000")
	r.expectWrites(0)

	s.ok("lm_agreements_items_update", update(object{"name": "Renamed"}))
	s.ok("lm_agreements_items_update", update(object{"quantity": 20, "total_price_subunits": 30000}))
	s.ok("lm_agreements_items_update", update(object{"quantity": 20, "unit_price_subunits": 750}))
	r.expectWrites(3)
}
