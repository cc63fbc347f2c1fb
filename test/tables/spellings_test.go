package tables_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestSpellingsOfAMakerOrSystemAreOne(t *testing.T) {
	t.Parallel()
	var devices []string
	for i, device := range [][2]string{
		{"HP", "Windows 10 Pro"}, {"Hewlett-Packard", "Microsoft Windows 10 Pro"}, {"HP Inc.", "Microsoft® Windows® 10 Enterprise"},
		{"Dell Inc.", "Windows 11 Pro"}, {"Dell", "Windows 8.1"}, {"LENOVO", "macOS 15"}, {"Lenovo", "macOS 1.5"}, {"Hewlett Packard Enterprise", ""},
	} {
		devices = append(devices, fmt.Sprintf(`{"id":"%d","manufacturer":{"name":%q},"software":{"operating_system":%q}}`, i, device[0], device[1]))
	}
	r := startRewritten(t, "UTC", rewrites{"/core/v1/assets/hardware": only(t, "["+strings.Join(devices, ",")+"]")})
	for where, want := range map[string]int{
		"manufacturer = 'HP'": 3, "manufacturer = 'Hewlett-Packard'": 3, "lower(manufacturer) = 'dell'": 2, "manufacturer = 'HPE'": 1,
		"manufacturer IN ('hp', 'Dell Inc', 'Lenovo')": 7, "manufacturer <> 'HP'": 5, "manufacturer = 'HP' COLLATE BINARY": 1,
		"manufacturer LIKE '%HP%'": 4, "manufacturer NOT LIKE 'Hewlett%'": 4, "manufacturer IN (SELECT 'Dell' UNION SELECT 'HP')": 5,
		"os LIKE 'Windows 10%'": 3, "os LIKE 'Microsoft Windows%'": 5, "os = 'Windows 10 Pro'": 2, "os = 'macOS 15'": 1,
	} {
		r.want(t, "SELECT count(*) FROM devices WHERE "+where, []any{want})
	}
	r.want(t, "SELECT count(*) FROM devices GROUP BY manufacturer ORDER BY 1 DESC", []any{3}, []any{2}, []any{2}, []any{1})
	r.want(t, "SELECT count(DISTINCT manufacturer) FROM devices", []any{4})
}

func TestQuoteLinesAddUpToTheirQuote(t *testing.T) {
	t.Parallel()
	line := func(id, period string, total int, more string) string {
		return fmt.Sprintf(`{"id":%[1]q,"name":%[1]q,"quantity_decimal":"1","unit_price_decimal":"%[3]d","unit_cost_decimal":"0",
			"totals":{%[2]q:{"subtotal_decimal":"%[3]d","discounted_subtotal_decimal":"%[3]d"}}%[4]s}`, id, period, total, more)
	}
	sections := only(t, `[{"id":"plain","line_items":[`+strings.Join([]string{
		line("laptop", "one_time", 1000, ""), line("support", "monthly", 50, ""), line("dock", "one_time", 200, `,"optional":true`),
		line("silver", "one_time", 30, `,"optional_group_id":"g"`), line("gold", "one_time", 40, `,"optional_group_id":"g","optional_selected":true`),
		line("kit", "one_time", 7, `,"bundle":true`), line("cable", "one_time", 7, `,"bundle_line_item_id":"kit"`),
	}, ",")+`]},{"id":"declined","optional_group_id":"h","optional_selected":false,"line_items":[`+line("server", "one_time", 9000, "")+`]}]`)(nil)
	r := startRewritten(t, "UTC", rewrites{"": everyRecord(func(record object) {
		if record["sections"] != nil {
			record["sections"] = sections
		}
	})})
	of := " FROM quote_lines WHERE quote_id = " + quoted(r.currentQuotes()[0].ID)
	r.want(t, "SELECT name"+of+" AND NOT is_included ORDER BY 1", []any{"dock"}, []any{"server"}, []any{"silver"})
	answer := r.want(t, "SELECT billing_period, sum(total)"+of+" GROUP BY 1 ORDER BY 1", []any{"monthly", 50}, []any{"one_time", 1047})
	if !strings.Contains(answer.Get("notes").Raw, "is_included") {
		t.Errorf("no word on the options: %s", answer)
	}
	r.want(t, "SELECT sum(total)"+of+" AND name = 'support'", []any{50})
	r.want(t, "SELECT avg((unit_price - unit_cost) / unit_price)"+of, []any{1})
	r.want(t, "SELECT sum(total)"+of+" AND billing_period IN ('one_time', 'monthly')", []any{1097})
	for _, sql := range []string{
		"SELECT sum(total)" + of, "SELECT round(sum(quantity * unit_price))" + of, "WITH l AS (SELECT *" + of + ") SELECT sum(coalesce(total, 0)) FROM l",
		"SELECT initiative, sum(total) FROM budget_lines GROUP BY initiative_id", "SELECT currency, sum(price) FROM contracts GROUP BY 1",
	} {
		r.wantRefusal(t, map[string]any{"sql": sql}, "GROUP BY billing_period")
	}
}

func TestWhatScalePadLeavesOpenIsSaid(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{
		"/evidences/search": everyRecord(func(page object) {
			for _, record := range page["evidences"].(object)["data"].([]any) {
				delete(record.(object), "status")
			}
		}),
		"/service/contracts": only(t, `[
			{"id":"a","status":"ACTIVE","term":{"billing_period":"MONTHLY","ends_at":"2020-01-31"},"total_price":{"amount":300}},
			{"id":"b","status":"ACTIVE","term":{"billing_period":"MONTHLY","ends_at":"2020-01-31","is_auto_renew":true},"total_price":{"amount":50}}]`),
		"/v1/tasks": everyRecord(func(task object) {
			task["title"], task["description_json"] = nil, `{"type":"doc","content":[{"type":"paragraph","content":[
				{"type":"text","text":"Renew the "},{"type":"text","text":"firewall","marks":[{"type":"bold"}]}]}]}`
		}),
	})
	for _, c := range []struct {
		sql, note string
		want      int
	}{
		{"SELECT count(*) FROM evidence WHERE status = 'completed'", "has no status", 0},
		{"SELECT count(*) FROM quote_lines WHERE quote_number = '#1003'", "No quote has that number", 0},
		{"SELECT sum(monthly_revenue) FROM contracts", "after their last day", 50},
	} {
		if answer := r.want(t, c.sql, []any{c.want}); !strings.Contains(answer.Get("notes").Raw, c.note) {
			t.Errorf("%s: got %s, want a note with %q", c.sql, answer, c.note)
		}
	}
	r.wantRefusal(t, object{"sql": "SELECT count(*) FROM controls WHERE status LIKE '%implemented%'"}, "matches both")
	r.want(t, "SELECT count(*) FROM controls WHERE status LIKE '%implemented%' AND status NOT LIKE 'not%' AND status = 'not_implemented'", []any{0})
	r.want(t, "SELECT DISTINCT title FROM tasks", []any{"Renew the firewall"})
}
