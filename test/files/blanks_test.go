package files_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestRowsThatBlanksOrSpellingsDropAreNoted(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	sources := []object{
		{"name": "l", "text": "Item,Status,Qty,Discount,Ticket,Person\nA,,10,,#101,\"Ng, Pia\"\nB,Void,3,1,#102,Al Roy\nC,,7,,#103,Al Roy\nD,Paid,4,2,#104,Al Roy\n"},
		{"name": "m", "text": "Ticket,Person,Hours\n101,Pia Ng,1\n102,Al Roy,2\n", "formats": object{"ticket": "text"}},
	}
	for sql, want := range map[string]string{
		"SELECT sum(qty - discount) FROM l":                                                     "leaves out 2 rows of l, as their discount is blank",
		"SELECT sum(qty) FROM l WHERE status <> 'Void'":                                         "leave out 2 rows of l that may meet them, as their status is blank",
		"SELECT item FROM l WHERE ticket NOT IN (SELECT ticket FROM m)":                         "'#101', which do not match '101'",
		"SELECT item FROM m JOIN l USING (person)":                                              "'Ng, Pia', which do not match 'Pia Ng'",
		"SELECT sum(qty - coalesce(discount, 0)) FROM l":                                        "",
		"SELECT sum(qty) FROM l WHERE status = 'Void'":                                          "",
		"SELECT sum(qty) FROM l WHERE status <> 'Void' OR status IS NULL":                       "",
		"SELECT sum(qty) FROM l WHERE coalesce(status, '') <> 'Void'":                           "",
		"SELECT item FROM l WHERE ltrim(ticket, '# ') NOT IN (SELECT ticket FROM m) ORDER BY 1": "",
	} {
		got := session.Call(t, "scalepad_query", object{"sources": sources, "sql": sql}).Text
		if !strings.Contains(got, `"rows"`) || !strings.Contains(got, want) || want == "" && (strings.Contains(got, "is blank") || strings.Contains(got, "do not match")) {
			t.Errorf("%s:\n got %s\nwant %q", sql, got, want)
		}
	}
}
