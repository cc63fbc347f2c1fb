package sqldb_test

import (
	"strings"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/value/dates"
	"scalepad-mcp/internal/value/jsonvalue"
)

// inLosAngeles asks on the evening of 31 March 2027, when it is April in UTC.
func inLosAngeles(t testing.TB) sqldb.Caller {
	t.Helper()
	return sqldb.Caller{Now: time.Date(2027, 4, 1, 3, 0, 0, 0, time.UTC), Zone: func() (*time.Location, error) { return dates.LoadZone("America/Los_Angeles") }}
}

func business() []sqldb.Table {
	tables := []sqldb.Table{
		table("clients", "client_id:id client:text monthly_revenue:money currency:text",
			`["a","Alder Clinic",100,"USD"]`, `["b","Café Méridien",50,"USD"]`, `["c","Alder Law",9000,"JPY"]`),
		table("devices", "device_id:id client_id:id client:text name:text type:text purchased_on:day hidden:boolean tags:json",
			`["d1","a","Alder Clinic","SRV-1","server","2020-03-31T00:00:00Z",false,["x","y"]]`,
			`["d2","a","Alder Clinic","PC-1","workstation","2027-03-31",true,[]]`,
			`["d3","b","Café Méridien","Éva’s PC","workstation",null,false,null]`),
		table("tickets", "ticket_id:id client_id:id client:text status:text opened_at:moment closed_at:moment minutes:integer in_sla:boolean",
			`["t1","a","Alder Clinic","InProgress","2027-04-01T02:00:00Z",null,90,true]`,
			`["t2","a","Alder Clinic","Closed","2027-03-13T20:00:00Z","2027-03-14T20:00:00Z",45,false]`,
			`["t3","b","Café Méridien","Closed","2027-01-01T07:00:00Z","2027-01-01T19:00:00Z",10,true]`,
			`["t4","b","Café Méridien","Waiting","2027-01-01T08:00:00Z",null,0,null]`),
		table("contracts", "client_id:id monthly_revenue:money currency:text", `["a",60,"USD"]`, `["a",40,"USD"]`, `["c",9000,"JPY"]`),
		table("raw", "bought:time created:time size:text", `["2027-03-31T00:00:00Z","2027-04-01T02:00:00.5Z","12"]`, `["2020-01-01T00:00:00Z","2027-01-01T09:00:00Z","n/a"]`),
	}
	for i, key := range []string{"client_id", "device_id", "ticket_id"} {
		tables[i].Keys = [][]string{{key}}
	}
	for _, made := range tables {
		for i := range made.Columns {
			switch column := &made.Columns[i]; column.Name {
			case "client":
				column.Names = func() ([]string, error) { return []string{"Alder Clinic", "Café Méridien", "Alder Law"}, nil }
			case "type":
				column.Set, column.Values = sqldb.Closed, []string{"server", "workstation", "mobile"}
			case "status":
				column.Set, column.Values = sqldb.Observed, []string{"Closed", "OnHold"}
			case "monthly_revenue":
				column.Currency = "currency"
			}
		}
	}
	return tables
}

type example struct{ sql, want string }

// examples takes lines of "SQL => what is wanted". A line that starts with "devices:" or the like is a condition on that table.
func examples(lines string) (all []example) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		sql, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if table, condition, found := strings.Cut(sql, ": "); found && !strings.Contains(table, " ") {
			sql = "SELECT count(*) FROM " + table + " WHERE " + condition
			if strings.Trim(want, "0123456789") == "" {
				want = "[[" + want + "]]"
			}
		}
		all = append(all, example{sql, want})
	}
	return all
}

func meant() []example {
	return examples(`
		tickets: status = 'In Progress' => 1
		tickets: lower(status) IN ('in progress', 'on hold') => 1
		tickets: status NOT IN ('closed', 'in_progress') => 1
		tickets: status LIKE '%in progress%' => 1
		tickets: status = "Closed" AND client = "cafe meridien" => 1
		tickets: client = 'Méridien' => 2
		tickets: client ILIKE '%CAFE%' => 2
		tickets: lower(client) = lower('Méridien') => 2
		tickets: client = trim(' Méri' || 'dien ') => 2
		tickets: client IN (SELECT value FROM json_each('["Alder Clinic", "cafe meridien"]')) => 4
		tickets: status IN (SELECT value FROM json_each('["in progress"]')) => 1
		tickets: instr(client, 'alder') > 0 => 2
		tickets: client = 'meridien' COLLATE NOCASE => 2
		tickets: status IN ('in progress' COLLATE NOCASE) => 1
		tickets: ticket_id = 'T1' COLLATE NOCASE => 1
		tickets: lower(client) IN (SELECT lower(value) FROM json_each(json_array('Meridien'))) => 2
		devices: type = 'Servers' => 1
		devices: type = ANY(ARRAY['server', 'mobile']) => 1
		devices: type = 'mobile' => 0
		devices: name = 'eva''s pc' => 1
		devices: name = 'srv-1' COLLATE BINARY => 0
		devices: name ~* '^pc' OR name REGEXP 'srv' => 2
		devices: name = N'PC-1' && hidden = 'yes' => 1
		devices: purchased_on = NULL => 1
		devices: hidden IS NOT TRUE => 2
		SELECT count(*) FROM (SELECT hidden AS h FROM devices) WHERE h = 'false' => [[2]]
		SELECT sum(in_sla) / count(*) * 100, 7 / 2, 6 / 2 || '%', 'Q' || 4 / 2 + 1 FROM tickets => [[50,3.5,"3%","Q3"]]
		SELECT (strftime('%m', opened_at) + 2) / 3, (month(opened_at) - 1) / 3 + 1 FROM tickets WHERE ticket_id = 't1' => [[1,1]]
		SELECT minutes / 60, minutes % 60, minutes / 50 * 50 FROM tickets WHERE ticket_id = 't1' => [[1,30,50]]
		SELECT minutes / 60 AS h, count(*) FROM tickets GROUP BY h ORDER BY h => [[0,3],[1,1]]
		SELECT minutes FROM tickets ORDER BY 1 LIMIT 1 OFFSET (SELECT (count(*) - 1) / 2 FROM tickets) => [[10]]
		SELECT avg(minutes) FROM (SELECT minutes, row_number() OVER (ORDER BY minutes) rn, count(*) OVER () n FROM tickets) WHERE rn IN ((n + 1) / 2, (n + 2) / 2) => [[27.5]]
		SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY minutes), median(minutes) FROM tickets => [[27.5,27.5]]
		SELECT round(100.0 * count(*) FILTER (WHERE in_sla)::numeric / NULLIF(count(*), 0), 1), CAST(2 AS DECIMAL(5, 2)) / 3 > 0.6, round(1250, -2) FROM tickets => [[50,1,1300]]
		SELECT today(), date('now'), current_date, CURDATE(), CAST(GETDATE() AS DATE), now()::date => [["2027-03-31","2027-03-31","2027-03-31","2027-03-31","2027-03-31","2027-03-31"]]
		SELECT quarter_start(-1), quarter_start(0), month_of(today()), quarter_of('2026-11-05'), days_between('2027-03-01', today()) => [["2026-10-01","2027-01-01","2027-03","2026-Q4",30]]
		SELECT current_date - 30, today() - INTERVAL '1 month', DATE_SUB(CURDATE(), INTERVAL 1 YEAR), DATEADD(week, 1, '2027-01-01'), date('now', '+2 weeks') => [["2027-03-01","2027-02-28","2026-03-31","2027-01-08","2027-04-14"]]
		SELECT DATEADD(month, DATEDIFF(month, 0, GETDATE()), 0), date_trunc('week', now()), EOMONTH('2027-02-03'), make_date(2027, 2, 3) => [["2027-03-01","2027-03-29","2027-02-28","2027-02-03"]]
		SELECT DATEDIFF(today(), purchased_on), DATEDIFF(year, purchased_on, '2021-01-01'), TIMESTAMPDIFF(YEAR, purchased_on, '2021-01-01'), extract(year FROM age(purchased_on)), today() - purchased_on FROM devices WHERE name = 'SRV-1' => [[2556,1,0,7,2556]]
		SELECT round((julianday(closed_at) - julianday(opened_at)) * 24, 3), extract(epoch FROM closed_at - opened_at) / 3600, TIMESTAMPDIFF(HOUR, opened_at, closed_at), DATEDIFF(hour, opened_at, closed_at), (strftime('%s', closed_at) - strftime('%s', opened_at)) / 3600 FROM tickets WHERE ticket_id = 't2' => [[24,24,24,24,24]]
		SELECT to_char(opened_at, 'YYYY-MM'), to_char(opened_at, 'FMMonth YYYY'), DATE_FORMAT(opened_at, '%e %b'), FORMAT(opened_at, 'yyyy-MM-dd'), to_char(opened_at, 'YYYY-"Q"Q'), DATENAME(weekday, opened_at), CONVERT(varchar(7), opened_at, 120) FROM tickets WHERE ticket_id = 't1' => [["2027-03","March 2027","31 Mar","2027-03-31","2027-Q1","Wednesday","2027-03"]]
		SELECT month_of(opened_at), count(*) FROM tickets GROUP BY 1 ORDER BY 1 => [["2026-12",1],["2027-01",1],["2027-03",2]]
		tickets: opened_at >= quarter_start(0) AND opened_at < quarter_start(1) => 3
		tickets: opened_at BETWEEN quarter_start(-1) AND quarter_start(0) => 2
		tickets: opened_at > date_trunc('month', now()) - INTERVAL '2 months' => 2
		tickets: opened_at = today() => 1
		tickets: opened_at <= '2027-03' AND opened_at >= 2027 => 3
		tickets: opened_at BETWEEN '2027-01-01' AND '2027-03-31' => 3
		tickets: opened_at >= CAST('2027-03-01' AS DATE) AND opened_at::date <= DATE '2027-03-31' => 2
		tickets: opened_at > NOW() - INTERVAL '2 hours' => 1
		tickets: opened_at > datetime('now', '-2 hours') => 1
		tickets: opened_at > DATEADD(day, -30, GETDATE()) => 2
		tickets: opened_at LIKE '2027-03%' AND substr(opened_at, 1, 7) = '2027-03' => 2
		tickets: strftime('%Y', opened_at) = 2027 AND strftime('%m', opened_at) = '3' AND YEAR(opened_at) = '2027' => 2
		tickets: EXTRACT(QUARTER FROM opened_at) = 4 AND quarter_of(opened_at) = 'Q4 2026' => 1
		tickets: date_trunc('month', opened_at) = date_trunc('month', current_date) => 2
		tickets: closed_at - opened_at > INTERVAL '13 hours' => 1
		devices: purchased_on = today() AND purchased_on = '2027-03-31T00:00:00Z' => 1
		devices: purchased_on < now() - '5 years'::interval => 1
		devices: age(purchased_on) >= INTERVAL '7 years' => 1
		raw: julianday('now') - bought > 1825 => 1
		raw: bought = '2027-03-31' AND date(bought) = '2027-03-31' AND date(created) = '2027-03-31' => 1
		SELECT bought, created FROM raw ORDER BY created DESC LIMIT 1 => [["2027-03-31T00:00:00Z","2027-04-01T02:00:00.5Z"]]
		SELECT client_id FROM tickets GROUP BY 1 HAVING max(opened_at) <= '2027-01-01' => [["b"]]
		WITH t AS (SELECT coalesce(closed_at, opened_at) AS last FROM tickets) SELECT count(*) FROM t WHERE last = '2027-03-31' => [[1]]
		SELECT TOP 1 name + ' (' + type + ')', LEN(name), ISNULL(purchased_on, 'never') FROM devices WITH (NOLOCK) ORDER BY name => [["Éva’s PC (workstation)",8,"never"]]
		SELECT name FROM devices ORDER BY name DESC OFFSET 1 ROWS FETCH NEXT 1 ROWS ONLY => [["PC-1"]]
		SELECT STRING_AGG(DISTINCT type, '; ' ORDER BY type), GROUP_CONCAT(device_id ORDER BY device_id DESC SEPARATOR '/'), STRING_AGG(name, ',') WITHIN GROUP (ORDER BY name) FROM devices => [["server; workstation","d3/d2/d1","Éva’s PC,PC-1,SRV-1"]]
		SELECT SUBSTRING('abcd' FROM 2 FOR 2), POSITION('c' IN 'abc'), LEFT('abc', 1), RIGHT('abc', 2), GREATEST(1, NULL, 3), IF(1, 'a', 'b'), TRIM(LEADING '0' FROM '007'), split_part('a.b', '.', 2), lpad(7, 3, '0') => [["bc",3,"a","bc",3,"a","7","b","007"]]
		SELECT client_id, sum(minutes) AS minutes FROM tickets GROUP BY 1 HAVING minutes > 100 => [["a",135]]
		SELECT CEIL(MONTH('2027-01-05') / 3), extract(minute FROM '2027-01-05 10:30') / 60 => [[1,0.5]]
		SELECT name FROM devices ORDER BY purchased_on LIMIT 1 => [["SRV-1"]]
		SELECT CASE WHEN status = 'Closed' THEN 'done' ELSE 'open' END AS status, count(*) FROM tickets GROUP BY status => [["done",2],["open",2]]
		SELECT count(CASE WHEN hidden THEN true END), count(type = 'server' OR NULL), count(1) FROM devices => [[1,1,3]]
		SELECT d.type FROM devices d UNION SELECT 'all' ORDER BY d.type LIMIT 2 => [["all"],["server"]]
		SELECT strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-2 hours'), datetime('now'), today() - 2000 => [["2027-04-01T01:00:00Z","2027-03-31 20:00:00","2021-10-08"]]
		devices: (client_id, type) = ('a', 'Server') AND coalesce(type, 'none') <> 'None' => 1
		SELECT 2.6::int, CAST(2.6 AS SIGNED), CAST(2.6 AS INTEGER), (5 / 3)::int, (5::numeric / 3)::int, 9007199254740993::bigint => [[3,3,2,1,2,9007199254740993]]
		;WITH d AS (SELECT Name = client, Kind = 'x', Total = count(*) FROM devices GROUP BY client) SELECT name, kind, total FROM d => [["Alder Clinic","x",2],["Café Méridien","x",1]]
		SELECT type = 'server', hidden = false, (name = client) FROM devices WHERE name = 'SRV-1' => [[1,1,0]]
		SELECT substring_index('a.b.c', '.', 2), substring_index('a.b.c', '.', -1), substring_index('a', '.', -5), array_to_string(array_agg(purchased_on), '/') FROM devices => [["a.b","c","a","2020-03-31/2027-03-31"]]
		SELECT STR_TO_DATE('03/04/2027', '%d/%m/%Y'), to_date('03/04/2027', 'MM/DD/YYYY') => [["2027-04-03","2027-03-04"]]
		SELECT concat(round(95.6), '%'), floor(27.5 / 10) * 10 || '+', round(96, 1) || '%', round(7.2) / 2, round(1e30) > 1e29, round(NULL) => [["96%","20+","96.0%",3.5,1,null]]
		SELECT TIMESTAMPDIFF(MONTH, '2027-01-31', '2027-04-30'), TIMESTAMPDIFF(MONTH, '2027-01-31', '2027-05-01') => [[2,3]]
		SELECT 'a # b' AS "# of" # it's a comment => [["a # b"]]
		SELECT count(*) AS n, n * 2 FROM devices => [[3,6]]
		SELECT type, count(*) AS 'total' FROM devices GROUP BY type ORDER BY 'total' DESC => [["workstation",2],["server",1]]
		SELECT name, max(purchased_on) FROM devices => [["PC-1","2027-03-31"]]
		SELECT client, count(*) FROM devices WHERE client_id = 'a' => [["Alder Clinic",2]]
		WITH devices AS (SELECT * FROM devices WHERE hidden) SELECT name FROM devices => [["PC-1"]]
		WITH RECURSIVE m(d) AS (SELECT quarter_start(0) UNION ALL SELECT date(d, '+1 month') FROM m WHERE d < '2027-03-01') SELECT d, count(ticket_id) FROM m LEFT JOIN tickets ON month_of(opened_at) = month_of(d) GROUP BY d => [["2027-01-01",1],["2027-02-01",0],["2027-03-01",2]]
		(SELECT name FROM devices ORDER BY name LIMIT 1) UNION ALL (SELECT b FROM (VALUES (1, 'z')) AS v(a, b)) ORDER BY name => [["Éva’s PC"],["z"]]
		SELECT DISTINCT type FROM devices ORDER BY type => [["server"],["workstation"]]
		SELECT * FROM clients FULL JOIN (SELECT 'z' AS client_id) USING (client_id) WHERE client IS NULL => [["z",null,null,null]]
		SELECT sum(minutes) OVER w FROM tickets WINDOW w AS (PARTITION BY client ORDER BY opened_at ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) ORDER BY 1 => [[10],[10],[45],[135]]
		SELECT c.client, count(*), count(t.ticket_id), sum(minutes) FROM clients c JOIN tickets t USING (client_id) GROUP BY 1 ORDER BY 1 => [["Alder Clinic",2,2,135],["Café Méridien",2,2,10]]
		SELECT count(DISTINCT device_id), count(DISTINCT ticket_id) FROM devices JOIN tickets USING (client_id) => [[3,4]]
		SELECT sum(CASE WHEN c.currency = 'USD' THEN 1 ELSE 0 END) FROM clients c JOIN tickets USING (client_id) => [[4]]
		SELECT sum(monthly_revenue), sum(n) FROM clients JOIN (SELECT client_id, count(*) AS n FROM tickets GROUP BY 1) USING (client_id) => [[150,4]]
		SELECT sum(c.monthly_revenue) FROM clients c JOIN devices d USING (client_id) WHERE d.type = 'workstation' => [[150]]
		SELECT value, count(*) FROM devices, json_each(tags) GROUP BY 1 => [["x",1],["y",1]]
		devices: client IN (SELECT 'Clinic') => 2
		SELECT sum(minutes * k.monthly_revenue) FROM tickets JOIN contracts k USING (client_id) => [[13500]]
		devices: client NOT IN (VALUES ('Clinic'), ('Alder Law')) => 1
		WITH w AS (SELECT 'Clinic' AS n) SELECT count(*) FROM devices WHERE client = (SELECT n FROM w) => [[2]]
		WITH w(n) AS (VALUES ('Clinic'), ('Cafe'), ('Nobody')) SELECT n, count(name) FROM w LEFT JOIN devices ON n = client GROUP BY n => [["Cafe",1],["Clinic",2],["Nobody",0]]
		WITH w AS (SELECT 'Clinic' AS n UNION SELECT 'Nobody') SELECT n FROM w WHERE n NOT IN (SELECT client FROM clients) => [["Nobody"]]
		WITH w(status, points) AS (VALUES ('In Progress', 5), ('closed', 1)) SELECT sum(points) FROM tickets JOIN w USING (status) => [[7]]
		SELECT sum(monthly_revenue * CASE currency WHEN 'USD' THEN 1 WHEN 'JPY' THEN 0.01 END) FROM contracts => [[190]]
		SELECT sum(CASE currency WHEN 'USD' THEN monthly_revenue WHEN 'JPY' THEN monthly_revenue / 100 END) FROM contracts => [[190]]
		WITH fx(currency, rate) AS (VALUES ('USD', 1), ('JPY', 100), ('GBP', 0.8)) SELECT sum(monthly_revenue / rate) FROM contracts JOIN fx USING (currency) => [[190]]
		SELECT currency, sum(monthly_revenue) FROM contracts GROUP BY currency => [["JPY",9000],["USD",100]]
		SELECT client_id, sum(m) FROM (SELECT client_id, monthly_revenue * 12 AS m FROM contracts) GROUP BY 1 => [["a",1200],["c",108000]]
		SELECT sum(CASE WHEN currency = 'usd' THEN monthly_revenue ELSE 0 END), sum(monthly_revenue) FILTER (WHERE currency = 'JPY') FROM contracts => [[100,9000]]
		SELECT client, (SELECT sum(monthly_revenue) FROM contracts k WHERE k.client_id = c.client_id) FROM clients c ORDER BY 1 => [["Alder Clinic",100],["Alder Law",9000],["Café Méridien",null]]
		SELECT c.client, count(*) FROM clients c LEFT JOIN tickets USING (client_id) GROUP BY client_id ORDER BY 1 => [["Alder Clinic",2],["Alder Law",0],["Café Méridien",2]]
		SELECT sum(1) FROM tickets t RIGHT JOIN clients c ON c.client_id = t.client_id GROUP BY c.client_id => [[2],[2],[0]]
		SELECT name, max(purchased_on), count(*) FROM devices => [["PC-1","2027-03-31",3]]
		SELECT client FROM clients LEFT JOIN (SELECT client_id FROM devices WHERE hidden) USING (client_id) GROUP BY client_id HAVING count(1) = 0 => [["Café Méridien"],["Alder Law"]]
		WITH RECURSIVE m(d) AS (SELECT quarter_start(0) UNION ALL SELECT date(d, '+1 month') FROM m WHERE d < '2027-03-01') SELECT count(*) FROM m LEFT JOIN tickets ON month_of(opened_at) = month_of(d) GROUP BY d => [[1],[0],[2]]
		SELECT currency, count(*) FROM clients LEFT JOIN tickets USING (client_id) WHERE ticket_id IS NULL GROUP BY 1 => [["JPY",1]]
		SELECT client_id, count(*) FROM tickets LEFT JOIN (SELECT DISTINCT client_id FROM devices WHERE hidden) USING (client_id) GROUP BY 1 => [["a",2],["b",2]]
		SELECT month_of(opened_at) FROM tickets GROUP BY 1 ORDER BY opened_at DESC => [["2027-03"],["2027-01"],["2026-12"]]
		SELECT client, ticket_id FROM tickets GROUP BY client HAVING opened_at = max(opened_at) ORDER BY opened_at => [["Café Méridien","t4"],["Alder Clinic","t1"]]
		SELECT c.*, sum(minutes) / monthly_revenue FROM clients c JOIN tickets USING (client_id) GROUP BY c.client HAVING monthly_revenue > 60 => [["a","Alder Clinic",100,"USD",1.35]]
		SELECT DISTINCT client FROM clients ORDER BY client_id DESC LIMIT 1 => [["Alder Law"]]
		SELECT name FROM devices ORDER BY year(purchased_on) LIMIT 1 => [["SRV-1"]]
		SELECT name FROM (SELECT name, row_number() OVER (ORDER BY purchased_on) AS n FROM devices) WHERE n = 1 => [["SRV-1"]]
		SELECT count(*) FROM (SELECT client FROM tickets UNION ALL SELECT client FROM devices) WHERE client = 'Méridien' => [[3]]
		WITH p AS (SELECT 'in progress' AS wanted) SELECT count(*) FROM tickets, p WHERE status = wanted => [[1]]
		tickets: month(opened_at) = month(today()) - 2 => 1
		tickets: (year(today()) - year(opened_at)) * 12 + month(today()) - month(opened_at) = 3 => 1
		tickets: month(today()) - month(opened_at) + 12 * (year(today()) - year(opened_at)) = 3 => 1
		tickets: (strftime('%Y', 'now') - strftime('%Y', opened_at)) * 12 + (strftime('%m', 'now') - strftime('%m', opened_at)) = 3 => 1
		tickets: (year(today()) * 4 + quarter(today())) - (year(opened_at) * 4 + quarter(opened_at)) = 1 => 1
		tickets: datediff(year, opened_at, today()) + (month(today()) - month(opened_at)) / 12.0 = 0.25 => 1
		tickets: datediff(month, opened_at, today()) = 3 => 1
		tickets: (month(today()) - month(opened_at) + 12) % 12 = 3 => 1
		tickets: mod(12 + month(today()) - month(opened_at), 12) = 3 => 1
		tickets: month(opened_at) = (month(today()) + 8) % 12 + 1 => 1
		tickets: (month(opened_at) - 1) / 3 = quarter(today()) - 1 => 3
		tickets: (month(opened_at) - 1) / 3 + 1 = quarter(today()) => 3
		tickets: quarter(opened_at) = (month(today()) + 2) / 3 => 3
		tickets: month(opened_at) - (month(opened_at) - 1) % 3 = 10 => 1
		tickets: day(last_day(opened_at)) - day(opened_at) = 0 => 2
		SELECT max(y * 12 + m) FROM (SELECT year(today()) - year(opened_at) AS y, month(today()) - month(opened_at) AS m FROM tickets) => [[3]]
		SELECT make_date(2027, month(today()) - 3, 1), make_date(2027, 13, 5) => [["2026-12-01","2028-01-05"]]
		devices: client_id = (SELECT client_id FROM clients WHERE client LIKE '%clinic%') => 2`)
}

func refused() []example {
	return examples(`
		devices: type = 'laptop' => 'server', 'workstation', 'mobile'
		tickets: status NOT IN ('Closed', 'Resolved') => 'Closed', 'OnHold', 'InProgress', 'Waiting'
		SELECT * FROM (SELECT status AS s FROM tickets) WHERE s = 'Open' => No row of tickets has status 'Open'
		devices: lower(coalesce(type, '')) = 'laptop' => 'server', 'workstation', 'mobile'
		devices: client_id = 'Alder Clinic' => client = 'Alder Clinic'
		tickets: client = 'Alder' => 'Alder Clinic', 'Alder Law'
		tickets: client = 'Acme' => No row of tickets has client 'Acme'
		tickets: client LIKE '%Acme%' => No tickets.client is like
		tickets: status = 'Closed' OR 'Waiting' => column IN
		tickets: status = 'Closed' || status = 'Waiting' => AND or OR
		tickets: status >= 'Closed' => alphabet
		tickets: 10 < minutes < 50 => BETWEEN
		tickets: minutes > 'high' => compares a number
		tickets: in_sla = 'met' => true or false
		tickets: closed_at => IS NOT NULL
		tickets: opened_at > '03/04/2027' => day/month
		tickets: opened_at > 'last week' => is not a date
		tickets: opened_at > 2027-01-01 => single quotes
		tickets: month_of(opened_at) = 3 => month(d) = 3
		tickets: month(opened_at) = month(today()) - 3 => between 1 and 12
		tickets: CAST(strftime('%m', opened_at) AS INTEGER) >= strftime('%m', 'now') - 6 => between 1 and 12
		tickets: quarter(opened_at) IN (quarter(today()), quarter(today()) - 1) => between 1 and 4
		tickets: month(opened_at) = quarter(today()) * 3 - 3 => between 1 and 12
		tickets: (month(opened_at) - 1) / 3 + 1 = (month(today()) - 1) / 3 => between 1 and 4
		tickets: month(opened_at) + 3 = month(today()) => between 1 and 12
		tickets: (month(opened_at) + 2) / 3 = (month(today()) + 2) / 3 - 1 => between 1 and 4
		SELECT * FROM (SELECT month(opened_at) AS m FROM tickets) WHERE m = month(today()) - 3 => between 1 and 12
		tickets: month(today()) - month(opened_at) = 3 => month(today()) - month(opened_at) leaves out the years
		tickets: year(today()) - year(opened_at) = 0 AND month(today()) - month(opened_at) = 3 => datediff(month, from, to)
		tickets: month(today()) - 3 - month(opened_at) = 0 => leaves out the years
		tickets: (month(today()) - month(opened_at)) % 12 = 3 => + 12) % 12
		tickets: abs(quarter(closed_at) - quarter(opened_at)) <= 1 => leaves out the years
		tickets: (strftime('%m', 'now') + 2) / 3 - (strftime('%m', opened_at) + 2) / 3 = 1 => leaves out the years
		tickets: CAST(strftime('%W', 'now') AS INTEGER) - CAST(strftime('%W', opened_at) AS INTEGER) = 1 => leaves out the years
		SELECT avg(extract(week FROM closed_at) - extract(week FROM opened_at)) FROM tickets => leaves out the years
		SELECT b - a FROM (SELECT month(opened_at) AS a, month(closed_at) AS b FROM tickets) => b - a leaves out the years
		tickets: month(opened_at) = 'March' => month(d) = 3
		tickets: opened_at >= date('now', 'start of quarter') => quarter_start(0)
		tickets: opened_at >= date('now', -30) => '+30 days'
		tickets: 2027 - opened_at > 1 => days_between
		tickets: extract(hour FROM closed_at - opened_at) > 4 => timestampdiff
		tickets: strftime('%Q', opened_at) = '1' => does not know
		raw: size > created => is not a date
		devices: name = 'PC' => name LIKE '%PC%'
		SELECT Name = client FROM devices => client AS Name
		SELECT to_date('31/31/2027', 'MM/DD/YYYY') => '2027-03-31'
		SELECT stddev(minutes) FROM tickets => stddev_pop(x)
		devices: tags = 'x' => json_each
		devices: name LIKE '[a-c]%' => REGEXP
		devices: name IN (SELECT name FROM tickets) => has no column name
		devices: client_id = (SELECT client_id FROM clients) => several values
		SELECT avg(purchased_on) FROM devices => days_between
		SELECT count(type = 'server') FROM devices => FILTER
		SELECT count(CASE WHEN hidden THEN 1 ELSE 0 END) FROM devices => FILTER (WHERE hidden)
		SELECT client, count(*) FROM devices => GROUP BY client
		SELECT * FROM tickets GROUP BY client => ticket_id has several values
		SELECT client, count(*) FROM tickets GROUP BY client HAVING status = 'Closed' => status has several values
		SELECT client FROM tickets GROUP BY client ORDER BY opened_at DESC => opened_at has several values
		SELECT DISTINCT client FROM tickets ORDER BY opened_at DESC => ORDER BY max(opened_at)
		SELECT minutes / count(*) FROM tickets GROUP BY client => minutes has several values
		SELECT name, min(purchased_on), max(purchased_on) FROM devices => name has several values
		SELECT type, count(*), max(purchased_on) FROM devices GROUP BY client => type has several values
		SELECT name, bool_or(hidden) FROM devices => name has several values
		SELECT count(*) FROM clients LEFT JOIN tickets USING (client_id) => count a column of the joined table
		SELECT name, count(*) FROM devices d LEFT JOIN tickets t ON t.client = d.client AND minutes > 60 GROUP BY name => count a column of the joined table
		SELECT * FROM (SELECT type FROM devices UNION SELECT type FROM devices) WHERE type = 'laptop' => 'server', 'workstation', 'mobile'
		devices: client_id IN ('Alder') => client = 'Alder'
		SELECT client FROM devices JOIN tickets USING (client_id) => devices.client
		SELECT sum(monthly_revenue) FROM clients JOIN tickets USING (client_id) WHERE currency = 'USD' => more than once
		WITH j AS (SELECT * FROM clients JOIN tickets USING (client_id)) SELECT avg(monthly_revenue) FROM j => more than once
		SELECT client_id, count(device_id), count(ticket_id) FROM devices JOIN tickets USING (client_id) GROUP BY 1 => more than once
		SELECT count(*) FROM devices JOIN tickets USING (client_id) => more than once
		SELECT sum(n) FROM (SELECT client_id, count(*) AS n FROM tickets GROUP BY 1) JOIN devices USING (client_id) => more than once
		SELECT sum(monthly_revenue) OVER () FROM clients JOIN tickets USING (client_id) WHERE currency = 'USD' => more than once
		SELECT count(*) OVER (PARTITION BY client_id) FROM devices JOIN tickets USING (client_id) => more than once
		SELECT count(*) FROM (SELECT client_id FROM devices JOIN tickets USING (client_id)) => more than once
		WITH d AS (SELECT * FROM devices), t AS (SELECT * FROM tickets) SELECT count(*) FROM d JOIN t USING (client_id) => more than once
		SELECT sum(monthly_revenue) FROM contracts => JPY, USD
		SELECT sum(monthly_revenue * CASE currency WHEN 'CAD' THEN 0.7 ELSE 1 END) FROM contracts => a rate for each
		SELECT sum(monthly_revenue * 12) FROM contracts WHERE currency IN ('USD', 'JPY') => JPY, USD
		SELECT sum(CASE WHEN currency IN ('USD', 'JPY') THEN monthly_revenue ELSE 0 END) FROM contracts => JPY, USD
		SELECT sum(monthly_revenue * (currency IN ('USD', 'JPY'))) FROM contracts => JPY, USD
		WITH w(type, cost) AS (VALUES ('laptop', 1200), ('server', 6000)) SELECT sum(cost) FROM devices JOIN w USING (type) => workstation
		devices: client IN (SELECT 'Alder') => Alder Law
		devices: type = 'laptop' COLLATE NOCASE => workstation
		devices: client LIKE '%Birch%' COLLATE NOCASE => Alder Law
		devices: client IN (SELECT value FROM json_each('["Alder"]')) => Alder Law
		devices: upper(client) = upper('Ald') => Alder Law
		devices: client LIKE '%' || 'Birch' || '%' => Alder Law
		SELECT sum(minutes * c.monthly_revenue) FROM tickets JOIN clients c USING (client_id) JOIN devices USING (client_id) => more than once
		SELECT sum(cost) FROM (SELECT minutes * c.monthly_revenue AS cost FROM tickets JOIN clients c USING (client_id) JOIN devices USING (client_id)) => more than once
		SELECT sum(monthly_revenue) OVER () FROM contracts => GROUP BY
		WITH each AS (SELECT client_id, round(sum(monthly_revenue)) AS m FROM contracts GROUP BY 1) SELECT sum(m) FROM each => currencies
		SELECT sum(m) FROM (SELECT monthly_revenue AS m FROM clients WHERE client_id = 'a' UNION ALL SELECT monthly_revenue FROM contracts WHERE client_id = 'c') => currencies
		SELECT sum((SELECT sum(monthly_revenue) FROM contracts k WHERE k.client_id = c.client_id)) FROM clients c => currencies
		SELECT DISTINCT ON (client_id) * FROM tickets => row_number()
		SELECT * FROM generate_series(1, 3) => WITH RECURSIVE
		SELECT * FROM device => Did you mean devices?
		SELECT "purchase_date" FROM devices => purchased_on`)
}

func TestSQLGivesWhatItsAuthorMeant(t *testing.T) {
	t.Parallel()
	for _, test := range meant() {
		if _, err := plan(t, inLosAngeles(t), business(), test.sql); err != nil {
			t.Errorf("%s: the plan refused it: %v", test.sql, err)
		} else if result, err := runOn(t.Context(), newRunner(t), inLosAngeles(t), business(), test.sql); err != nil {
			t.Errorf("%s: %v", test.sql, err)
		} else if got := string(jsonvalue.Encode(result.Rows)); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.sql, got, test.want)
		}
	}
}

func TestARefusalShowsTheMendedForm(t *testing.T) {
	t.Parallel()
	for _, test := range refused() {
		result, err := runOn(t.Context(), newRunner(t), inLosAngeles(t), business(), test.sql)
		if fault.KindOf(err) != fault.InvalidArguments || !strings.Contains(err.Error()+fault.From(err).Next, test.want) {
			t.Errorf("%s: got %v, %+v; want a refusal with %q", test.sql, result, err, test.want)
		}
	}
}

func TestTheZoneIsAskedForOnlyWhereItMatters(t *testing.T) {
	for sql, want := range map[string]bool{
		`SELECT * FROM tickets WHERE closed_at > opened_at ORDER BY opened_at`:            false,
		`SELECT month_of(purchased_on) FROM devices WHERE purchased_on < '2027-03'`:       false,
		`SELECT count(*) FROM tickets WHERE opened_at > '2027-03-01T00:00:00Z'`:           false,
		`SELECT count(*) FROM tickets WHERE opened_at > '2027-03-01'`:                     true,
		`SELECT count(*) FROM devices WHERE purchased_on < today()`:                       true,
		`SELECT count(*) FROM tickets JOIN devices ON opened_at = purchased_on`:           true,
		`SELECT year(first) FROM (SELECT min(opened_at) AS first FROM tickets) AS oldest`: true,
	} {
		asked := 0
		caller := sqldb.Caller{Zone: func() (*time.Location, error) { asked++; return time.UTC, nil }}
		result, err := runOn(t.Context(), newRunner(t), caller, business(), sql)
		if err != nil || (result.Zone != nil) != want || (asked == 1) != want {
			t.Errorf("%s: got %+v, %v after %d calls for the zone", sql, result, err, asked)
		}
	}
}
