package files_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

// A row that wants "!text" must not have that text.
func TestWhatExportsDoToValuesIsUndoneOrTold(t *testing.T) {
	t.Parallel()
	_, env := start(t)
	session := harness.StartStdio(t, env, harness.Client{})
	const (
		all, sum = "SELECT * FROM l", "SELECT sum(price) FROM l"
		months   = "Item,Renews\na,Jan-27\nb,Dec-26\nc,Feb-27\nd,N/A"
		cut      = "cut in two at its comma"
		twice    = "may count them twice"
		credits  = "adds credits to debits"
	)
	for _, test := range []struct{ text, sql, want string }{
		{"Due,Seen\n13/02/2027,01/02/2027 10:00", "SELECT seen FROM l", "to agree with other cells, and was read as times in"},
		{"Item,Valid Until\na,46477", all, "a date that has lost its format"},
		{"Item,RAM\na,16 GB\nb,8 GB", "SELECT item FROM l ORDER BY ram", "letter by letter"},

		{"Serial\n12345.0\nAB12", "SELECT serial FROM l WHERE serial IN (SELECT '12345')", `[["12345"]]`},
		{"Item;Asset ID\na;7,0\nb;8,00", "SELECT asset_id FROM l", `[["7"],["8"]]`},
		{"Asset\nAB12\nAB13\n12345.0", all, `["12345"]`},
		{"Serial\n1234567890123456.0", all, "last digits may be lost"},
		{"Serial\n1.2345678901234568e+16", all, "its digits are lost"},
		{"Version,Item No\n10.0,1.0\n11.0,1.1", all, `[["10.0","1.0"],["11.0","1.1"]]`},

		{"Item,Serial\na,N/A\nb,-\nc,Unknown\nd,AB12", "SELECT count(serial) FROM l", "[[1]]"},
		{"Item,Serial\na,N/A\nb,AB12", all, "is null where the file has a placeholder"},
		{"Item,Region Code\na,NA\nb,-", all, `[["a","NA"],["b",null]]`},
		{"Item,Status\na,N/A\nb,Done", "SELECT item FROM l WHERE status = 'N/A'", `[["a"]]`},
		{"Item,Status\na,N/A\nb,Done", "SELECT count(status) FROM l", "counts and matches as a value"},

		{"Item,Active\na,Yes\nb,Y\nc,TRUE\nd,1\ne,n\nf,No", "SELECT count(*) FROM l WHERE active = 'Yes'", "[[4]]"},
		{"Item,Active\na,Yes\nb,Y\nc,Pending", "SELECT count(*) FROM l WHERE active = 'Yes'", "spells one answer as"},
		{"Item,Active\na,1\nb,TRUE\nc,0", "SELECT count(*) FROM l WHERE active = 'Yes'", "[[2]]"},
		{"Item,Drive\na,F\nb,T", all, `[["a","F"],["b","T"]]`},

		{months, "SELECT item FROM l WHERE renews < '2027-01-01'", `[["b"]]`},
		{months, "SELECT item FROM l WHERE renews = '2027-01'", `[["a"]]`},
		{months, "SELECT max(renews), min(year(renews)) FROM l", `[["2027-02",2026]]`},
		{months, all, "was read as months"},

		{"Item,Price,Notes\na,$1,200.00\nb,$30.00,x", sum, cut},
		{"Item,Price,Notes\na,$1,200.00", sum, cut},
		{"Item,Price,Notes\na,1,200.00\nb,30.00,x", sum, cut},
		{"Item,Price,Seats,Notes\na,1,200,5,\nb,30,6,", "SELECT sum(seats) FROM l", cut},
		{"Item,Price,Seats,Notes\na,$1,200.00,5\nb,$30.00,6", sum, cut},
		{"Item,Price,Seats,Notes\na,$2,000,5\nb,$30,6", sum, cut},
		{"Item,Price,Notes\na,$1,200.00\nb,$30.00,x", "SELECT count(item) FROM l", "[[2]]"},
		{"Item,Price,Seats\na,$5,100\nb,$7,20", sum, "[[12]]"},
		{"Item,Price,Seats\na,$5,100,\nb,$7,200,", sum, "[[12]]"},
		{"Item,Qty,Price\na,1,500.00,\nb,2,30.00", sum, "[[530]]"},
		{"Item,Price,Model\na,$500,840\nb,$700,EliteBook", sum, "[[1200]]"},
		{"Item,Price,Total\na,$5,100.00\nb,$7,140.00", sum, "[[12]]"},
		{"Item,Seats,Price\na,5,100.00\nb,7,$9.50", "SELECT sum(seats) FROM l", "[[12]]"},

		{"Item,Price,Dr/Cr\na,100,Dr\nb,30,Cr", sum, credits},
		{"Item,Price,D/C\na,100,D\nb,30,C", sum, credits},
		{"Item,Price,Type\na,100,Invoice\nb,30,Credit Note", sum, credits},
		{"Item,Price,Dr/Cr\na,100,Dr\nb,-30,Cr", sum, "!" + credits},
		{"Item,Price,Dr/Cr\na,-100,Dr\nb,30,Cr", sum, "!" + credits},
		{"Item,Price,Grade\na,100,D\nb,30,C", sum, "!" + credits},
		{"Item,Price,Payment Method\na,100,Debit\nb,30,Credit", sum, "!" + credits},

		{"Item,Price\nCable,5\nDesk bundle,1500\nPC,1200\nDock,300\nSetup,90", sum, "bundle (first on line 3"},
		{"Item,Price\nDesk,1500\n  PC,1200\n  Dock,300\nSetup,90", sum, twice},
		{"Item,Price\nDesk,1500\n- PC,1200\n- Dock,300\nSetup,90", sum, twice},
		{"Item,Price\nDesk,1388.99\nPC,1199.99\nDock,189\nSetup,90", sum, twice},
		{"SKU,Parent SKU,Price\nK1,,1400\nP1,K1,1200\nD1,K1,300", sum, twice},
		{"Line,Item,Price\n1,Desk,1400\n1.1,PC,1200\n1.2,Dock,300", sum, twice},
		{"Item,Type,Price\nDesk,Bundle,1400\nPC,Component,1200\nDock,Component,300", sum, twice},
		{"SKU,Parent SKU,Price\nK1,,1400\nP1,K1,0\nD1,K1,0", sum, "!" + twice},
		{"Item,Price\nGold,150\nSilver,100\nBronze,50\nSetup,90", sum, "!" + twice},
	} {
		arguments := object{"sources": []object{{"name": "l", "text": test.text, "header": true}}, "sql": test.sql}
		want, isUnwanted := strings.CutPrefix(test.want, "!")
		if got := session.Call(t, "scalepad_query", arguments).Text; strings.Contains(got, want) == isUnwanted {
			t.Errorf("%s of %q:\n got %s\nwant %s", test.sql, test.text, got, test.want)
		}
	}
}
