package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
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
	r.wantRefusal(t, object{"sql": "SELECT sum(t) FROM (SELECT name, sum(total) AS t" + of + " GROUP BY name)"}, "billing periods")
	r.wantRefusal(t, object{"sql": "WITH l AS (SELECT *" + of + ") SELECT sum((SELECT sum(total) FROM l AS k WHERE k.name = l.name)) FROM l"}, "billing periods")
	for _, columns := range []string{"sum(total) OVER ()", "billing_period, sum(total) OVER (ORDER BY name)", "total / avg(total) OVER (PARTITION BY quote_id)"} {
		r.wantRefusal(t, object{"sql": "SELECT " + columns + of}, "PARTITION BY billing_period")
	}
	r.want(t, "SELECT DISTINCT billing_period, sum(total) OVER (PARTITION BY billing_period)"+of+" ORDER BY 1", []any{"monthly", 50}, []any{"one_time", 1047})
	r.want(t, "SELECT DISTINCT sum(total) OVER ()"+of+" AND name <> 'support'", []any{1047})
	r.want(t, "SELECT sum(t) FROM (SELECT name, sum(total) AS t"+of+" AND name <> 'support' GROUP BY name)", []any{1047})
	r.want(t, "SELECT sum(sum(total)) OVER ()"+of+" AND name IN ('laptop', 'kit') GROUP BY name", []any{1007}, []any{1007})
}

func TestAQuoteBilledLessOftenThanMonthlyKeepsItsValue(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/quoter/v1/quotes": only(t, `[
		{"id":"a","stage":"sent","one_time_total_decimal":null,"monthly_total_decimal":null,"quarterly_total_decimal":"900","semi_annual_total_decimal":"60"},
		{"id":"b","stage":"lost","one_time_total_decimal":null,"monthly_total_decimal":null},
		{"id":"c","stage":"expired","one_time_total_decimal":"5","monthly_total_decimal":null}]`)})
	r.want(t, "SELECT quarterly_total, semi_annual_total FROM quotes WHERE is_open", []any{900, 60})
	for stage, want := range map[string]string{"sent": "quarterly_total or semi_annual_total", "lost": "quote_lines has their value", "expired": ""} {
		notes := r.want(t, "SELECT monthly_total FROM quotes WHERE stage = "+quoted(stage), []any{0}).Get("notes").Raw
		if !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%s: got the notes %s, want %q", stage, notes, want)
		}
	}
}

func TestANameThatMatchesNoClientIsNamedHoweverItIsCompared(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/core/v1/clients": only(t, `[{"id":"a","name":"Alder Clinic"},{"id":"b","name":"Birch Law"}]`)})
	for where, want := range map[string]int{
		"replace(client, ' ', '') = 'Alder'": 0, "replace(client, ' ', '') = 'alderclinic'": 1, "client GLOB '*alder*'": 0, "client GLOB '*Alder*'": 1,
		"replace(client, ' ', '') LIKE '%alder c%'": 0, "substr(client, 1, 5) IN ('Aldor')": 0, "client REGEXP '^Cedar'": 0, "instr(client, 'Cedar') > 0": 0,
		"instr(client, 'birch') > 0": 1, "starts_with(client, 'Clinic')": 0, "starts_with(client, 'alder')": 1,
	} {
		for _, from := range []string{"clients", "(SELECT client FROM clients)"} {
			notes := r.want(t, "SELECT count(*) FROM "+from+" WHERE "+where, []any{want}).Get("notes").Raw
			if strings.Contains(notes, "Birch Law") != (want == 0) {
				t.Errorf("%s in %s: got the notes %s", where, from, notes)
			}
		}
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

func TestAQuotesMarginCountsABundleOnce(t *testing.T) {
	t.Parallel()
	line := func(id string, total int, cost, more string) string {
		return fmt.Sprintf(`{"id":%q,"totals":{"one_time":{"subtotal_decimal":"%[2]d","discounted_subtotal_decimal":"%[2]d","cost_decimal":%s}}%s}`, id, total, cost, more)
	}
	sections := only(t, `[{"line_items":[`+strings.Join([]string{
		line("desk", 2000, `"1400"`, ""), line("laptop", 1600, `"1200"`, `,"bundle_line_item_id":"desk"`), line("dock", 400, `"200"`, `,"bundle_line_item_id":"desk"`),
		line("kit", 50, `"0"`, ""), line("cable", 50, `"20"`, `,"bundle_line_item_id":"kit"`), line("declined", 900, `"800"`, `,"optional":true`),
	}, ",")+`]}]`)(nil)
	r := startRewritten(t, "UTC", rewrites{"": everyRecord(func(record object) {
		if record["sections"] != nil {
			record["sections"] = sections
		}
	})})
	answer := r.want(t, "SELECT sum(total - line_cost) FROM quote_lines WHERE quote_id = "+quoted(r.currentQuotes()[0].ID), []any{630})
	if !strings.Contains(answer.Get("notes").Raw, "in_bundle") {
		t.Errorf("no word on the bundles: %s", answer)
	}
}

func TestAnAnswerTellsOfOtherSpacingAndOfTheEndOfBackupHistory(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/controlmap/v1/clients/health": everyRecord(func(record object) {
		record["frameworks"] = []any{object{"name": "SOC 2"}, object{"name": "ISO27001"}, object{"name": "User verification"}}
	})})
	for sql, want := range map[string]string{
		"compliance WHERE frameworks LIKE '%SOC2%'":                              "spaces",
		"compliance WHERE frameworks LIKE '%ISO 27001%'":                         "spaces",
		"compliance WHERE frameworks LIKE '%SOC2%' OR frameworks LIKE '%SOC 2%'": "",
		"compliance WHERE frameworks LIKE '%server%'":                            "",
		"backup_days WHERE backed_up_on < date(today(), '-1 year')":              "only the last year",
		"backup_days WHERE backed_up_on LIKE '2026%'":                            "only the last year",
		"backup_days WHERE backed_up_on > date(today(), '-30 days')":             "",
	} {
		if got := r.ask(t, "SELECT count(*) FROM "+sql).Get("notes").Raw; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got the notes %s, want %q", sql, got, want)
		}
	}
}

func TestAModelIsFoundByItsNameAndMemoryByItsSize(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/core/v1/assets/hardware": only(t, `[
		{"id":"1","model":{"number":"20XW004","description":"ThinkPad X1"},"configuration":{"ram_bytes":16942501888}},
		{"id":"2","model":{"description":"ThinkPad T14"},"configuration":{"ram_bytes":8361132032}},
		{"id":"3","model":{"number":"R740"},"configuration":{"ram_bytes":16106127360}}]`)})
	for where, want := range map[string]int{
		"model LIKE '%thinkpad%'": 2, "lower(model) LIKE 'thinkpad x%'": 1, "model NOT LIKE '%ThinkPad%'": 1, "model LIKE '20X%'": 1,
	} {
		r.want(t, "SELECT count(*) FROM devices WHERE "+where, []any{want})
	}
	for _, rest := range []string{"(SELECT * FROM devices) WHERE model LIKE '%ThinkPad%'", "devices WHERE instr(model, 'ThinkPad') > 0", "devices WHERE name || model LIKE '%X1%'"} {
		if got := r.Call(t, queryTool, map[string]any{"sql": "SELECT count(*) FROM " + rest}).Text; !strings.Contains(got, "may be in model_name") {
			t.Errorf("%s: got %s, want a refusal", rest, got)
		}
	}
	r.want(t, "SELECT count(*) FROM (SELECT * FROM devices) WHERE model LIKE '%ThinkPad%' OR model_name LIKE '%ThinkPad%'", []any{2})
	r.want(t, "SELECT ram_gb FROM devices ORDER BY device_id", []any{16}, []any{8}, []any{15})
}

func TestAHostMatchesWithOrWithoutItsDomain(t *testing.T) {
	t.Parallel()
	for _, others := range []int{0, 3000} { // with many names, the server keeps no list of them
		devices := []string{`{"id":"a","name":"DC01.alder.local"}`, `{"id":"b","name":"dc01.birch.local"}`, `{"id":"c","name":"NAS"}`, `{"id":"d","name":"10.0.0.5"}`}
		for i := range others {
			devices = append(devices, fmt.Sprintf(`{"id":"x%d","name":"PC-%d.alder.local"}`, i, i))
		}
		r := startRewritten(t, "UTC", rewrites{"/core/v1/assets/hardware": only(t, "["+strings.Join(devices, ",")+"]")})
		for where, want := range map[string]int{
			"name = 'dc01'": 2, "name = 'DC01.alder.local'": 1, "name = 'dc01.cedar.local'": 0, "name = 'nas.alder.local'": 1, "name IN ('DC01', 'nas.x')": 3,
			"name = 'dc01' COLLATE BINARY": 0, "name = 'dc01' COLLATE NOCASE": 2, "name = '10'": 0, "name <> 'dc01'": 2 + others, "name IN (SELECT 'dc01' UNION SELECT 'none')": 2,
		} {
			r.want(t, "SELECT count(*) FROM devices WHERE "+where, []any{want})
		}
		for sql, want := range map[string]string{
			"SELECT hostname FROM l WHERE hostname NOT IN (SELECT name FROM devices)":                       `[["gone"]]`,
			"SELECT device_id FROM l JOIN devices ON name = hostname ORDER BY 1":                            `[["a"],["b"],["c"]]`,
			"SELECT device_id FROM devices WHERE lower(name) IN (SELECT lower(hostname) FROM l) ORDER BY 1": `[["a"],["b"],["c"]]`,
		} {
			if got := r.askOfList(t, "Hostname\nDC01\nnas.alder.local\ngone\n", sql); got.Get("rows").Raw != want {
				t.Errorf("%s\n got %s\nwant %s", sql, got, want)
			}
		}
	}
}

func TestEachPairOfHostsIsMatchedByItself(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{"/core/v1/assets/hardware": only(t,
		`[{"id":"a","name":"DC01.alder.local"},{"id":"b","name":"dc01.birch.local"},
		{"id":"c","name":"DC01","client":{"id":"c1","name":"Cedar"}},{"id":"d","name":"DC01","client":{"id":"c2","name":"Dunn"}}]`)})
	const list = "Hostname\ndc01.alder.local\ndc01.cedar.local\n"
	for sql, want := range map[string]string{
		"SELECT group_concat(device_id, '' ORDER BY device_id) FROM l JOIN devices ON name = hostname GROUP BY hostname ORDER BY hostname": `[["acd"],["cd"]]`,
		"SELECT device_id FROM devices WHERE name NOT IN (SELECT hostname FROM l)":                                                         `[["b"]]`,
		"SELECT device_id FROM devices WHERE (1, name) NOT IN (SELECT 1, hostname FROM l)":                                                 `[["b"]]`,
		"SELECT device_id FROM devices WHERE NOT EXISTS (SELECT 1 FROM l WHERE hostname = name)":                                           `[["b"]]`,
	} {
		if got := r.askOfList(t, list, sql); got.Get("rows").Raw != want || !strings.Contains(got.Get("notes").Raw, "Several clients have 'DC01'") {
			t.Errorf("%s\n got %s\nwant %s, and a note of the shared name", sql, got, want)
		}
	}
	for _, sql := range []string{"SELECT 'dc01' EXCEPT SELECT name FROM devices", "SELECT name FROM devices INTERSECT SELECT 'dc01.x'"} {
		if got := r.Call(t, queryTool, map[string]any{"sql": sql}).Text; !strings.Contains(got, "spell differently") {
			t.Errorf("%s: got %s, want a refusal", sql, got)
		}
	}
}

func TestNamesMatchThroughUnionsAndExpressions(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/clients":         only(t, `[{"id":"c1","name":"Alder Freight"},{"id":"c2","name":"Birch Dental"},{"id":"c3","name":"Cedar School"}]`),
		"/core/v1/assets/hardware": only(t, `[{"id":"a","name":"DC01.alder.local"},{"id":"b","name":"FS01"}]`),
	})
	const list = "Plain,Customer,Host,Logon\nBirch Dental,\"Alder Freight, Inc.\",dc01.alder.local,CORP\\DC01\nBirch Dental,Cedar,fs01.alder.local,CORP\\DC01\n"
	for from, want := range map[string]int64{
		"clients WHERE client IN (SELECT plain FROM l UNION SELECT customer FROM l)":                  2,
		"l JOIN clients ON client = CASE customer WHEN 'Cedar' THEN 'Cedar School' ELSE customer END": 2,
		"l JOIN clients ON client = replace(customer, 'Cedar', 'Cedar School')":                       2,
		"l JOIN clients ON client ILIKE customer":                                                     1,
		"l WHERE host IN (SELECT plain FROM l UNION SELECT name FROM devices)":                        2,
		"l JOIN devices ON name = split_part(host, '.', 1)":                                           2,
		"l JOIN devices ON host IN (serial, name)":                                                    2,
		"l JOIN devices ON host ILIKE name":                                                           2,
		"l JOIN devices ON host IS NOT DISTINCT FROM name":                                            2,
		"l JOIN devices ON name = logon":                                                              2,
		"devices WHERE name IN (SELECT logon FROM l)":                                                 1,
		`devices WHERE name = 'DC01$'`:                                                                1,
		`devices WHERE name = 'CORP\DC01'`:                                                            1,
		"l JOIN devices ON name ILIKE host":                                                           2,
	} {
		if got := r.askOfList(t, list, "SELECT count(*) FROM "+from); got.Get("rows.0.0").Int() != want {
			t.Errorf("%s\n got %s\nwant %d", from, got, want)
		}
	}
}

func TestABackupInAnotherDomainProtectsNoServer(t *testing.T) {
	t.Parallel()
	const owner, job = `"type":"SERVER","client":{"id":"c1","name":"Acme"}`, `"client":{"id":"c1","name":"Acme"},"history":[{"date":"2020-01-01","sla_status":"in compliance"}]`
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/clients":         only(t, `[{"id":"c1","name":"Acme"}]`),
		"/core/v1/assets/hardware": only(t, `[{"id":"a","name":"dc01.hq.example.com",`+owner+`},{"id":"b","name":"fs01.hq.example.com",`+owner+`}]`),
		"/clients/devices":         only(t, `[{"br_device_id":"1","br_device_name":"dc01.branch.example.com",`+job+`},{"br_device_id":"2","br_device_name":"HQ\\FS01",`+job+`}]`),
	})
	r.want(t, "SELECT device_id FROM backups ORDER BY device", []any{nil}, []any{"b"})
	r.want(t, "SELECT backup FROM devices WHERE device_id = 'a'", []any{"unknown"})
}

func TestNoLicenceCountsTwiceWhereAClientIsUnmatched(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 8, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) {
		m.Clients[1].Name, m.Clients[0].LifecycleID, m.Clients[1].LifecycleID = m.Clients[0].Name, "lm-a", "lm-b"
	})
	r.want(t, "SELECT count(*) FROM licenses", []any{len(r.data.Licences)})
}

func (r *rig) askOfList(t *testing.T, list, sql string) gjson.Result {
	t.Helper()
	return gjson.Parse(r.OK(t, queryTool, map[string]any{"sql": sql, "sources": []any{map[string]any{"name": "l", "text": list}}}))
}

func TestAListsSpellingOfAClientFindsItOrIsNamed(t *testing.T) {
	t.Parallel()
	r := start(t, sandbox.Options{Clients: 4, Devices: 8, Tidy: true}, nil)
	r.box.Edit(func(m *msp.MSP) {
		for i, name := range []string{"Alder Freight", "Birch Dental LLC", "Birch Dental Inc", "Cedar School"} {
			m.Clients[i].Name = name
		}
	})
	const list = "Customer,Amount\n\"Alder Freight, Inc.\",100\nBirch Dental,20\nbirch dental llc,3\nCedar,4000\n"
	for sql, want := range map[string]string{
		"SELECT sum(amount) FROM l JOIN clients ON client = customer":                                 `[[103]]`,
		"SELECT count(client) FROM l LEFT JOIN clients ON client = customer WHERE customer = 'Cedar'": `[[0]]`,
		"SELECT sum(amount) FROM l WHERE customer NOT IN (SELECT client FROM clients)":                `[[4020]]`,
		"SELECT count(*) FROM clients WHERE client IN (SELECT trim(customer) FROM l)":                 `[[2]]`,
	} {
		got := r.askOfList(t, list, sql)
		if notes := got.Get("notes").Raw; got.Get("rows").Raw != want || !strings.Contains(notes, "match no client: 'Birch Dental', 'Cedar'.") || !strings.Contains(notes, "'Cedar' could be 'Cedar School'") {
			t.Errorf("%s\n got %s\nwant %s, and a note of the names that match none", sql, got, want)
		}
	}
	r.want(t, "SELECT client FROM clients WHERE client = 'Alder Freight, Inc.'", []any{"Alder Freight"})
}
