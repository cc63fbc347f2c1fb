package tables_test

import (
	"strings"
	"testing"
)

func TestAMatchOnANameThatClientsShareIsNoted(t *testing.T) {
	t.Parallel()
	const alder, birch = `"client":{"id":"c1","name":"Alder"}`, `"client":{"id":"c2","name":"Birch"}`
	r := startRewritten(t, "UTC", rewrites{
		"/core/v1/clients": only(t, `[{"id":"c1","name":"Alder"},{"id":"c2","name":"Birch"}]`),
		"/core/v1/assets/hardware": only(t, `[{"id":"a","name":"DC01",`+alder+`},{"id":"b","name":"dc01",`+birch+`},{"id":"c","name":"FS01",`+alder+`},
			{"id":"d","name":"nas.alder.local",`+alder+`},{"id":"e","name":"nas.birch.local",`+birch+`}]`),
	})
	const list = "Customer,Hostname,Single,Both\nAlder,DC01,FS01,FS01\nAlder,FS01,nas.alder.local,x\nBirch,y,z,FS01\n"
	for from, want := range map[string]string{
		"devices WHERE name NOT IN (SELECT hostname FROM l)":                                       "DC01",
		"devices LEFT JOIN l ON hostname = name WHERE hostname IS NULL":                            "DC01",
		"devices JOIN l ON lower(hostname) = lower(name)":                                          "dc01",
		"devices JOIN l ON hostname = name JOIN clients USING (client_id)":                         "DC01",
		"devices JOIN l ON hostname = name OR single = serial":                                     "DC01",
		"devices WHERE NOT EXISTS (SELECT 1 FROM l WHERE hostname = name)":                         "DC01",
		"(SELECT name AS n FROM devices) JOIN (SELECT DISTINCT hostname AS n FROM l) USING (n)":    "DC01",
		"(SELECT name FROM devices EXCEPT SELECT hostname FROM l)":                                 "DC01",
		"devices a JOIN devices b USING (name)":                                                    "DC01",
		"devices WHERE client IN (SELECT customer FROM l) AND name IN (SELECT hostname FROM l)":    "DC01",
		"devices WHERE client = 'Alder' AND name IN (SELECT both FROM l)":                          "FS01",
		"devices JOIN l ON hostname = name AND customer = client":                                  "",
		"devices JOIN l ON hostname = name WHERE client LIKE customer || '%'":                      "",
		"devices WHERE (client, name) NOT IN (SELECT customer, hostname FROM l)":                   "",
		"l JOIN clients c ON c.client = customer JOIN devices USING (client_id) WHERE name = both": "",
		"devices WHERE client = 'Alder' AND name IN (SELECT hostname FROM l)":                      "",
		"devices JOIN l ON single = name":                                                          "",
		"devices WHERE name = 'DC01'":                                                              "",
	} {
		notes := r.askOfList(t, list, "SELECT count(*) FROM "+from).Get("notes").Raw
		if strings.Contains(notes, "Several clients have") != (want != "") || want != "" && !strings.Contains(notes, "have '"+want+"', and") {
			t.Errorf("%s\n got %s\nwant a note of %q", from, notes, want)
		}
	}
}

func TestABillsLinesAreNotComparedWithSeatsUnseen(t *testing.T) {
	t.Parallel()
	r := startRewritten(t, "UTC", nil)
	licence := r.ask(t, "SELECT client, product FROM licenses WHERE seats > 0 ORDER BY 1, 2 LIMIT 1").Get("rows.0")
	line := `"` + licence.Get("0").Str + `",` + licence.Get("1").Str
	for list, want := range map[string]string{
		line + ",15\n" + line + ",6": "more than once",
		line + " (NCE),15":           "replace(product, '(NCE)', '')",
	} {
		const sql = "SELECT sum(x.seats - l.qty) FROM l JOIN licenses x ON x.client = l.customer AND x.product = l.product"
		if notes := r.askOfList(t, "Customer,Product,Qty\n"+list, sql).Get("notes").Raw; !strings.Contains(notes, want) {
			t.Errorf("%s: got the notes %s, want %q", list, notes, want)
		}
	}
}
