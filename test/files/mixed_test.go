package files_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func TestFiguresInTextAreNeverMisread(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	const list = "Name;Price;Seats;Disk;Expires;Ends;Active;Discount\n" +
		"A;$1,200;4;1TB;3/15/2026;2026-03-15 10:00 EST;Yes;15%\nB;900;8;512;3/16/2028;2028-03-15 10:00 EST;No;5%\n" +
		"C;call;ask;256;Never;;No;5%\nD;call;ask;256;Never;;No;5%\n"
	for sql, want := range map[string]string{
		"SELECT sum(price) FROM l":                                                        "more than a plain number",
		"SELECT sum(coalesce(price, 0)) FROM l":                                           "more than a plain number",
		"SELECT CAST(price AS REAL) FROM l":                                               "more than a plain number",
		"SELECT CAST(disk AS INTEGER) FROM l WHERE name = 'A'":                            "more than a plain number",
		"SELECT sum(CAST(replace(replace(price, '$', ''), ',', '') AS REAL)) FROM l":      `[[2100]]`,
		"SELECT price * 2 FROM l":                                                         "more than a plain number",
		"SELECT round(price) FROM l":                                                      "more than a plain number",
		"SELECT sum(disk) FROM l":                                                         "more than a plain number",
		"SELECT replace(price, '$', '') + replace(price, '$', '') FROM l":                 "could add two numbers or join two texts",
		"SELECT upper(name) + lower(name) FROM l WHERE name = 'A'":                        `[["Aa"]]`,
		"SELECT sum(replace(replace(price, '$', ''), ',', '')) FROM l":                    `[[2100]]`,
		"SELECT sum(seats), avg(seats), sum(seats * 2) FROM l":                            `[[12,6,24]]`,
		"SELECT max(seats) FROM l":                                                        "l.seats is text",
		"SELECT name FROM l WHERE expires < '2027-01-01'":                                 `no date was taken for null`,
		"SELECT name FROM l WHERE expires <> 'Never' AND expires < '2027-01-01'":          `[["A"]]`,
		"SELECT name FROM l WHERE name < 'C' AND expires BETWEEN '2028-01' AND '2028-12'": `[["B"]]`,
		"SELECT name FROM l WHERE ends < '2027-01-01'":                                    `[["A"]]`,
		"SELECT name FROM l WHERE lower(trim(active)) = 'yes'":                            `[["A"]]`,
		"SELECT name FROM l WHERE upper(active) IN ('YES', 'Y')":                          `[["A"]]`,
		"SELECT name FROM l WHERE active LIKE 'Y%'":                                       `[["A"]]`,
		"SELECT name FROM l WHERE discount > 10":                                          "15% is 0.15",
	} {
		source := object{"name": "l", "text": list, "formats": object{"price": "text", "seats": "text"}}
		if got := session.Call(t, "scalepad_query", object{"sources": []object{source}, "sql": sql}).Text; !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestTimesAreInTheZoneThatTheirHeadingNames(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	env["MCP_TIME_ZONE"] = "America/Los_Angeles"
	session := harness.StartStdio(t, env, harness.Client{})
	for heading, want := range map[string]string{
		"Seen": "19:00", "Seen (est)": "19:00", "LastSeenUTC": "12:00", "Seen (UTC+10)": "02:00", "Seen GMT-03:30": "15:30",
		"Seen (EST)": "16:00", "Seen [Europe/Berlin]": "10:00", "Seen ET": "16:00", "Seen (Central Standard Time)": "17:00", "Seen (UTC – 5)": "17:00",
	} {
		source := object{"name": "l", "text": "User," + heading + "\na,2027-07-01 12:00\n"}
		if got := session.Call(t, "scalepad_query", object{"sources": []object{source}, "sql": "SELECT * FROM l"}).Text; !strings.Contains(got, "2027-07-01T"+want+":00Z") || !strings.Contains(got, "was read as times in") {
			t.Errorf("%s: got %s, want %s UTC", heading, got, want)
		}
	}
}

func TestATimeOfDayIsKeptHoweverItIsSetOff(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	for _, cell := range []string{"7/13/2026 11:30\u202fPM", "7/13/2026\u00a011:30 PM", "July 13, 2026 - 11:30 PM", "Jul 13, 2026 at 11:30 PM"} {
		arguments := object{"sources": []object{{"name": "l", "text": "Name;Seen\na;" + cell}}, "sql": "SELECT hour(seen) FROM l"}
		if got := session.Call(t, "scalepad_query", arguments).Text; !strings.Contains(got, "[[23]]") {
			t.Errorf("%q: got %s", cell, got)
		}
	}
}

func TestEveryAmountBesideACurrencyIsInIt(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	const list = "Name,Net,Item Total,Hourly Rate,Total Seats,Currency,Unit Cost,Cost Currency,Net (USD),Fee,FX Rate\na,1,1,1,2,USD,3,USD,1,£1,1\nb,1,1,1,2,EUR,4,USD,2,£2,1.5\n"
	const mixed = "different currencies"
	for column, want := range map[string]string{
		"sum(net)": mixed, "sum(item_total)": mixed, "sum(total_seats * hourly_rate)": mixed, "sum(total_seats)": "[[4]]", "sum(unit_cost)": "[[7]]",
		"sum(net_usd)": "[[3]]", "unit_cost - fee": mixed, "unit_cost, fee": "amounts in GBP, USD",
		"sum(unit_cost - fee * 1.5)": "[[2.5]]", "sum(net * fx_rate)": "[[2.5]]", "sum(net * 1.5)": mixed,
		"unit_cost - fee / 12.0": mixed, "unit_cost - fee * coalesce(total_seats, 0)": mixed, "unit_cost / fee": mixed, "fee * 1.5": "taken for a conversion from GBP",
		"sum(net / unit_cost)": mixed, "sum(unit_cost * CASE cost_currency WHEN 'USD' THEN 0.5 END / fee)": "[[2.5]]",
		"fee > unit_cost": mixed, "unit_cost * CASE WHEN currency = 'USD' THEN 1 ELSE 2 END": "taken for a conversion from USD",
		"fee, currency": "fee is not in the currency beside it", "count(*) FILTER (WHERE net > 1)": "amounts in EUR, USD",
	} {
		arguments := object{"sources": []object{{"name": "l", "text": list}}, "sql": "SELECT " + column + " FROM l"}
		if got := session.Call(t, "scalepad_query", arguments).Text; !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", column, got, want)
		}
	}
	alike := object{"sources": []object{{"name": "l", "text": list}}, "sql": "SELECT name FROM l WHERE net < unit_cost AND currency = cost_currency"}
	if got := session.Call(t, "scalepad_query", alike).Text; !strings.Contains(got, `[["a"]]`) {
		t.Errorf("a comparison within one currency gave %s", got)
	}
}

func TestAHeadingTellsWhatItsColumnMeans(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	env["MCP_TIME_ZONE"] = "America/Los_Angeles"
	session := harness.StartStdio(t, env, harness.Client{})
	const list = "User,Seen (UTC),Seen here,Balance,Home Currency,Billing Currency,Dealer Cost\n" +
		"a,2027-01-03 23:30,2027-01-03 23:30,5,USD,USD,1\nb,2027-01-03 10:00,2027-01-03 10:00,7,USD,EUR,2\n"
	for sql, want := range map[string]string{
		"SELECT seen_utc, seen_here FROM l WHERE user = 'a'": `[["2027-01-03T23:30:00Z","2027-01-04T07:30:00Z"]]`,
		"SELECT sum(balance) FROM l":                         "different currencies",
		"SELECT cost FROM l":                                 "cost was read as l.dealer_cost",
	} {
		if got := session.Call(t, "scalepad_query", object{"sources": []object{{"name": "l", "text": list}}, "sql": sql}).Text; !strings.Contains(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}
