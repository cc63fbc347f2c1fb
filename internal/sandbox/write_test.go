package sandbox_test

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"scalepad-mcp/internal/sandbox/msp"
)

const clientKey = `"client_key":{"name":"Hale, Ng & Co"}`

func TestAnInitiativeKeepsItsParts(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	device, foreign, goal := c.Data().Clients[1].Devices[1], c.Data().Devices[0], c.Data().Goals[1]
	row := app + "/assets/hardware" + query("search", device.Name)
	c.get(row)

	id := c.must("POST", cs+"/initiatives", `{`+clientKey+`,"name":"Replace Windows 10"}`).Get("id").Str
	one := cs + "/initiatives/" + id
	c.must("PUT", one+"/schedule", `{"fiscal_quarter":{"year":2027,"quarter":3}}`)
	c.must("PUT", one+"/budget", `{"budget_line_items":[{"label":"Laptop","cost_subunits":120000,"cost_type":"PerAsset"}]}`)
	c.must("PUT", one+"/status", `{"initiative_status_id":"Proposed"}`)
	c.must("POST", one+"/goals/"+goal.ID, "")
	keys := `{"hardware_keys":[{"id":"` + device.ID + `"}]}`
	c.must("PUT", one+"/assets", keys)
	c.must("PUT", one+"/assets", keys)
	for _, wrong := range []string{foreign.ID, device.LifecycleID} {
		c.expectStatus(c.send("PUT", one+"/assets", `{"hardware_keys":[{"id":"`+wrong+`"}]}`), http.StatusNotFound)
	}

	list := "/cs/v2/initiatives?filter[created_at]=gte:2027-02-10T00:00:00Z"
	c.expect(c.get(list), "total_count", "1", "data.0.status", `"Proposed"`, "data.0.asset_count", "1", "data.0.goal_count", "1",
		"data.0.target_end_date", `"2027-09-30T00:00:00Z"`, "data.0.budget.line_items.0.cost_subunits", "120000")
	c.expect(c.get(row), "data.0.latest_initiative.id", strconv.Quote(id))
	c.must("POST", one+"/assets/detach", keys)
	c.expect(c.get(one+"/assets"), "data", "[]")
	c.must("POST", one+"/archive", "")
	c.expect(c.get(list), "total_count", "0")
	c.must("DELETE", one, "")
	c.expectStatus(c.send("GET", one, ""), http.StatusNotFound)
}

func TestWritesShowInLaterReads(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	tenant, category := cm+"/"+c.Data().Clients[1].ID, c.Data().Quoter["categories"][0]
	tests := []struct {
		list, create           string
		method, suffix, update string
		want                   []string
	}{
		{app + "/tasks", `{` + clientKey + `,"title":"Call","assigned_user_ids":[],"due_at":"2027-03-01T00:00:00Z"}`,
			"PUT", "/completion-status", `{"is_completed":true}`, []string{"due_at", `"2027-03-01T00:00:00Z"`, "is_completed", "true"}},
		{cs + "/goals", `{` + clientKey + `,"title":"Grow"}`,
			"PATCH", "", `{"target_period":{"type":"PeriodHalf","year":2028,"half":2}}`, []string{"title", `"Grow"`, "period.half", "2"}},
		{cs + "/notes", `{` + clientKey + `,"title":"Old","description_json":"{}"}`,
			"PUT", "", `{"description_json":"[]"}`, []string{"title", "null", "description_json", `"[]"`}},
		{cs + "/meetings", `{` + clientKey + `,"type":"CheckIn"}`,
			"PUT", "/completion-status", `{"is_completed":true}`, []string{"meeting.type", `"CheckIn"`, "meeting.is_complete", "true"}},
		{tenant + "/risks", `{"name":"Flood","impact":5,"likelihood":4}`,
			"PATCH", "", `{"title":"Fire"}`, []string{"name", `"Fire"`, "current_risk_label", `"Severe"`}},
		{tenant + "/action-items", `{"weakness_name":"No MFA","efforts_in_hours":3}`,
			"PATCH", "", `{"planned_end_date":"2027-05-01"}`, []string{"effort_in_hours", "3", "planned_completion_date", `"2027-05-01"`}},
		{quoter + "/items", fmt.Sprintf(`{"name":"Dock","category_id":%q}`, category["id"]),
			"PATCH", "", `{"price_decimal":"99.50"}`, []string{"category", `"Managed Services"`, "price_decimal", `"99.50"`}},
	}
	for _, test := range tests {
		t.Run(test.list, func(t *testing.T) {
			c := c.in(t)
			one := test.list + "/" + c.must("POST", test.list, test.create).Get("id").String()
			c.must(test.method, one+test.suffix, test.update)
			c.expect(c.get(one), test.want...)
			c.must("DELETE", one, "")
			c.expectStatus(c.send("GET", one, ""), http.StatusNotFound)
		})
	}
	c.expectStatus(c.send("DELETE", fmt.Sprint(quoter, "/categories/", category["id"]), ""), http.StatusUnprocessableEntity)
}

func TestBuildingAQuote(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	create := fmt.Sprintf(`{"template_id":%q,"contact":{"email":"new@buyer.example"}}`, c.Data().Quoter["quote-templates"][0]["id"])
	c.expect(c.send("POST", quoter+"/quotes", create), "errors.0.code", `"ERR_CONTACT_NOT_FOUND"`)
	c.must("POST", quoter+"/contacts", `{"billing_email":"new@buyer.example","billing_first_name":"N","billing_last_name":"B"}`)
	c.expect(c.get(quoter+"/contacts?filter[billing_email]=eq:new@buyer.example"), "data.#.id", "[null]")

	made := c.must("POST", quoter+"/quotes", create)
	c.expect(made, "sections", "null")
	one := quoter + "/quotes/" + made.Get("id").Str
	lines := one + "/sections/" + c.must("POST", one+"/sections", `[{"name":"Kit"}]`).Get("sections.0.id").Str + "/line-items"
	line := func(quantity string) string {
		return fmt.Sprintf(`[{"name":"Dock","quantity_decimal":%q,"unit_price_decimal":"99.50","category":{"id":%q}}]`, quantity, c.Data().Quoter["categories"][0]["id"])
	}
	c.expect(c.send("POST", lines, line("0")), "errors.0.code", `"ERR_LINE_ITEM_QUANTITY_INVALID"`)
	lineID := c.must("POST", lines, line("4")).Get("sections.0.line_items.0.id").Str
	c.must("PATCH", lines+"/"+lineID, `{"discount":{"input_type":"percentage","input_decimal":"10"}}`)
	c.must("POST", one+"/publish", "")
	c.expect(c.get(one), "draft", "false", "sections.0.line_items.#", "1", "totals.one_time.total_decimal", `"358.20"`)
	c.expectStatus(c.send("POST", lines, line("1")), http.StatusConflict)
}

func TestRetiringBackups(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	total := len(c.Data().Backups)
	copies := count(c.Data().Backups, func(b *msp.Backup) bool { return b.Job == "Off-site copy" })
	c.expectStatus(c.send("POST", radar+"/backups/retire", `{"reason":"x"}`), http.StatusUnprocessableEntity)
	if copies == 0 {
		t.Fatal("there is no job to retire")
	}
	for _, step := range []struct {
		dryRun bool
		left   int
	}{{true, total}, {false, total - copies}} {
		body := fmt.Sprintf(`{"reason":"x","job_name":"OFF-SITE COPY","dry_run":%t}`, step.dryRun)
		c.expect(c.must("POST", radar+"/backups/retire", body), "data.#", strconv.Itoa(copies))
		c.expect(c.get(radar+"/clients/devices"), "total_count", strconv.Itoa(step.left))
	}
}

func TestEditShowsInLaterReads(t *testing.T) {
	t.Parallel()
	c := newClient(t, small())
	c.get(core + "/clients")
	c.Edit(func(data *msp.MSP) { data.Clients[0].Name = "Renamed" })
	c.expect(c.get(core+"/clients"), "data.0.name", `"Renamed"`)
}
