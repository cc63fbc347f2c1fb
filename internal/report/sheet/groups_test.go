package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/report/sheet"
)

const (
	wantByClient = `client,device,price [["Acme","PC1",5],["Acme","PC2",6],["Zed","PC3",7]]`
	wantByGroup  = `device,price,group_name [["PC1",5,"Acme"],["PC2",6,"Acme"],["PC3",7,"Zed"]]`
)

func TestAGroupThatIsNamedOnceReachesAllItsRows(t *testing.T) {
	const (
		namedInFirstRow = "Client,Device,Price\nAcme,PC1,5\n,PC2,6\nZed,PC3,7"
		namedAmongRows  = "Device,Serial,Price\nAcme\nPC1,A1,5\nZed\nPC3,A3,7"
	)
	for _, test := range []struct{ text, column, format, want string }{
		{"Client,Device,Price\nAcme\n,PC1,5\n,PC2,6\nEmpty\nZed\n,PC3,7", "", "", wantByClient},
		{"Client,Device,Price\nAcme,,11\n,PC1,5\n,PC2,6\nZed,,7\n,PC3,7", "", "", wantByClient},
		{"Acme\nDevice,Price\nPC1,5\nPC2,6\n\nZed\nDevice,Price\nPC3,7", "", "", wantByGroup},
		{"Client,Site,Device\nAcme\n,HQ,PC1\n,,PC2\nZed\n,,PC3\n,Depot,PC4", "site", "groups",
			`client,site,device [["Acme","HQ","PC1"],["Acme","HQ","PC2"],["Zed",null,"PC3"],["Zed","Depot","PC4"]]`},
		{namedInFirstRow, "", "", `doubt: Line 3 leaves the column client blank, which could mean the same as above, or nothing.`},
		{namedInFirstRow, "client", "groups", wantByClient},
		{namedInFirstRow, "client", "text", `client,device,price [["Acme","PC1",5],[null,"PC2",6],["Zed","PC3",7]]`},
		{namedAmongRows, "", "", `InvalidArguments: Line 2 holds only "Acme", which could be a record or the name of the rows below it.`},
		{namedAmongRows, "device", "groups", `device,serial,price,group_name [["PC1","A1",5,"Acme"],["PC3","A3",7,"Zed"]]`},
		{namedAmongRows, "device", "text", `device,serial,price [["Acme",null,null],["PC1","A1",5],["Zed",null,null],["PC3","A3",7]]`},

		// These have blanks, and no groups.
		{"Client,Device\nAcme,PC1\nAcme,PC2\n,PC3", "", "", `client,device [["Acme","PC1"],["Acme","PC2"],[null,"PC3"]]`},
		{"Serial,Device\nA1,PC1\n,PC2\n,PC3", "", "", `serial,device [["A1","PC1"],[null,"PC2"],[null,"PC3"]]`},
		{"Serial,Device\nA1\n,PC2\nA3\n,PC4", "", "", `serial,device [["A1",null],[null,"PC2"],["A3",null],[null,"PC4"]]`},
		{"Client,Note\nAcme\nZed,Call\nHale\nNg,Visit", "", "", `client,note [["Acme",null],["Zed","Call"],["Hale",null],["Ng","Visit"]]`},
	} {
		var options sheet.Options
		if test.format != "" {
			options.Formats = map[string]string{test.column: test.format}
		}
		if got := shown([]byte(test.text), options); got != test.want {
			t.Errorf("%q as %q:\n got %s\nwant %s", test.text, test.format, got, test.want)
		}
	}
}

func TestFillingDownKeepsToTheLimitOnCells(t *testing.T) {
	text := "Device" + strings.Repeat(",", sheet.MaxColumns-1) + "Client\n" + strings.Repeat("PC,\n", 2*sheet.MaxCells/sheet.MaxColumns)
	if got := shown([]byte(text), sheet.Options{Formats: map[string]string{"client": "groups"}}); !strings.HasPrefix(got, "LimitExceeded") {
		t.Errorf("got %.200s", got)
	}
}

func TestGroupsInAWorkbook(t *testing.T) {
	book := func(hiddenRow int, merged [][2]string, rows ...[]any) []byte {
		return workbook(t, func(book *excelize.File) {
			for i, row := range rows {
				_ = book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row)
			}
			for _, area := range merged {
				_ = book.MergeCell("Sheet1", area[0], area[1])
			}
			if hiddenRow > 0 {
				_ = book.SetRowVisible("Sheet1", hiddenRow, false)
			}
		})
	}
	header := []any{"Client", "Device", "Price"}
	mergedPrice := book(0, [][2]string{{"C2", "C3"}}, header, []any{"Acme", "PC1", 5}, []any{"Acme", "PC2"})
	for name, test := range map[string]struct {
		data    []byte
		options sheet.Options
		want    string
	}{
		"merged across": {data: book(0, [][2]string{{"A2", "B2"}, {"A5", "B5"}},
			header[1:], []any{"Acme"}, []any{"PC1", 5}, []any{"PC2", 6}, []any{"Zed"}, []any{"PC3", 7}), want: wantByGroup},
		"merged both ways": {data: book(0, [][2]string{{"A2", "B3"}},
			[]any{"Client", nil, "Device", "Price"}, []any{"Acme", nil, "PC1", 5}, []any{nil, nil, "PC2", 6}, []any{"Zed", nil, "PC3", 7}), want: wantByClient},
		"a merged amount": {data: mergedPrice, want: "doubt: Line 3, column price: 5 is merged with the row above, so a sum could count it twice."},
		"one for each row": {
			mergedPrice, sheet.Options{Formats: map[string]string{"price": "groups"}}, `client,device,price [["Acme","PC1",5],["Acme","PC2",5]]`,
		},
		"the name's row is hidden, and the total is of the rest": {
			book(3, nil, header, []any{"Zed", "PC3", 7}, []any{"Acme", "PC1", 5}, []any{nil, "PC2", 6}, []any{nil, nil, 13}),
			sheet.Options{Formats: map[string]string{"client": "groups"}, HiddenRows: new(false)}, `client,device,price [["Zed","PC3",7],["Acme","PC2",6]]`,
		},
	} {
		if got := shown(test.data, test.options); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}
