package writes_test

import (
	"strings"
	"testing"
)

func TestAPlanNamesTheDevicesThatItLinks(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	row := s.ok("query", object{"sql": "SELECT i.initiative_id, d.device_id, d.name FROM initiatives i JOIN devices d USING (client_id) " +
		"WHERE d.purchased_on IS NOT NULL AND d.initiative IS NULL LIMIT 1"}).Get("rows.0").Array()
	plan := s.planOf(step("lm_initiatives_assets_attach", object{"initiative_id": row[0].Str, "hardware_keys": []string{row[1].Str}}))
	contains(t, plan, `hardware_keys: ["`+row[2].Str+`"]`)
}

func TestAQuoteWithoutANameRepeatsNoNamedOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s, data := r.unasked(), r.Data()
	contact := object{"email": data.Quoter["contacts"][0]["billing_email"], "client_name": "A client"}
	quote := object{"name": "Ours", "template_id": draft(data).TemplateID, "contact": contact}
	s.ok("quoter_quotes_create", quote)
	contains(t, s.planOf(step("quoter_quotes_create", quote)), "repeats the name")
	delete(quote, "name")
	if plan := s.planOf(step("quoter_quotes_create", quote)); strings.Contains(plan, "repeats") {
		t.Error(plan)
	}
}

func TestALinksPlanNamesBothRecordsInFewWords(t *testing.T) {
	t.Parallel()
	r := newRig(t, 5)
	s := r.unasked()
	row := s.ok("query", object{"sql": "SELECT i.initiative_id, g.goal_id, i.name, i.client, g.title FROM initiatives i JOIN goals g USING (client_id) LIMIT 1"}).Get("rows.0").Array()
	link, initiative := object{"initiative_id": row[0].Str, "goal_id": row[1].Str}, "initiative "+row[2].Raw+" at "+row[3].Raw
	contains(t, s.planOf(step("lm_initiatives_goals_attach", link)), "\nLink a goal to "+initiative+"\n  goal_id: "+row[4].Raw)
	contains(t, s.planOf(step("lm_initiatives_goals_detach", link)), "\nUnlink a goal from "+initiative+"\n")
}
