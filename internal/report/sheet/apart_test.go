package sheet_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/report/sheet"
)

func TestRowsSetApartAreLeftOutOrNamed(t *testing.T) {
	const wide, narrow = "Item,Seats,Price\nx,1,10\ny,2,30\n", "Item,Price\nx,10\ny,30\n"
	const invoice = "Description,Qty,Unit Price,Amount\na,10,22,220\nb,10,5,50\nc,2,40,80\n"
	lines := func(named []string) string {
		return strings.ReplaceAll(strings.Join(regexp.MustCompile(`line \d+`).FindAllString(strings.Join(named, " "), -1), " "), "line ", "")
	}
	for text, want := range map[string]string{
		wide + "\nTax rate,8%":                           "2 records, left out [5], unlike []",
		wide + "\nAssumptions\nUplift,2\nRegion,North":   "2 records, left out [5 6 7], unlike []",
		wide + "\nExchange rate:,,1.3":                   "2 records, left out [5], unlike []",
		wide + ",3,40\n\nTax rate,8%\n\nAll prices net.": "2 records, left out [4 6 8], unlike []",
		wide + "\nTax rate,8%\n\nz,3,50":                 "3 records, left out [5], unlike []",
		narrow + "\nTax rate,8%":                         "2 records, left out [5], unlike []",
		wide + "Item,Seats,Price\nz,3,50":                "3 records, left out [4], unlike []",

		wide + "\nExchange rate,,1.3":             "3 records, left out [], unlike [5]",
		wide + "\nz,3,50\nTax rate,8%":            "3 records, left out [6], unlike []",
		wide + "\nTax rate,8%,from May\nz,3,50":   "4 records, left out [], unlike [5]",
		wide + "\nHarbor Legal":                   "3 records, left out [], unlike [5]",
		narrow + "\nExchange rate,1.3":            "3 records, left out [], unlike [5]",
		narrow + "\nz,50\nDiscount,10%":           "4 records, left out [], unlike [5 6]",
		wide + "\nz,3,50\nw,4,60":                 "4 records, left out [], unlike []",
		"Item,Price\nx,call\ny,call\n\nz,5":       "3 records, left out [], unlike [5]",
		"Item,Price\nx,N/A\ny,N/A\n\nz,5%":        "3 records, left out [], unlike [5]",
		wide + "z,,50":                            "3 records, left out [], unlike [4]",
		wide + "\"two\nlines\",3,50\nUnpriced,4,": "4 records, left out [], unlike [6]",

		invoice + "Amount Due,,,350.00":                                "3 records, left out [5], unlike []",
		invoice + "Total Due,,,378.00":                                 "3 records, left out [5], unlike []",
		invoice + "Netto,,,350\nMwSt 20%,,,70\nBrutto,,,420":           "3 records, left out [5 6 7], unlike []",
		invoice + "Total,,,350\nPrevious month,,,300\nChange,,,50":     "3 records, left out [5 6 7], unlike []",
		invoice + "Shipping,,,20\nTotal incl. VAT,,,444":               "4 records, left out [6], unlike [5]",
		invoice + "Razem,,,350\nd,1,9,9":                               "4 records, left out [5], unlike [6]",
		invoice + "Uplift,8%":                                          "3 records, left out [5], unlike []",
		invoice + "Exchange,1.3\nd,1,9,9":                              "5 records, left out [], unlike [5]",
		invoice + "Setup,,,500":                                        "4 records, left out [], unlike [5]",
		invoice + "Total Care,,,120":                                   "4 records, left out [], unlike [5]",
		invoice + "Subtotal,,,350\nSetup,,,500":                        "4 records, left out [5], unlike [6]",
		invoice + "Combined,22,67,350":                                 "4 records, left out [], unlike [5]",
		invoice + "d,1,9,9":                                            "4 records, left out [], unlike []",
		wide + "North,,40\nz,3,5\nw,4,70\nSouth,,75":                   "6 records, left out [], unlike [4 7]",
		narrow + "z,60\nTe betalen,121":                                "4 records, left out [], unlike [5]",
		wide + "Servers\nz,3,50\nw,4,60":                               "5 records, left out [], unlike [4]",
		"Item,Seats,Price\nEveryone,3,40\nx,1,10\ny,2,30":              "3 records, left out [], unlike [2]",
		"Client,Item,Price\nx,a,7\nx,Tutti,7\ny,a,1\ny,b,2\ny,Tutti,3": "5 records, left out [], unlike [3 6]",
		"Serial\nA1\nB1\nAnzahl: 2":                                    "3 records, left out [], unlike [4]",
		"Device,RAM\nx,16\ny,16\nz,32\nw,64":                           "4 records, left out [], unlike []",
		narrow + "Razem,40":                                            "3 records, left out [], unlike [4]",
		narrow + "Total,40\nLast month,35":                             "3 records, left out [4], unlike [5]",
		"Item,Seats\nx,1\ny,1\nz,2":                                    "3 records, left out [], unlike []",
		"Item,Seats,Notes\nx,1,new\ny,5\nz,2":                          "3 records, left out [], unlike []",
	} {
		table, err := sheet.Read([]byte(text), sheet.Options{})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := fmt.Sprintf("%d records, left out [%s], unlike [%s]", table.Len, lines(table.Skipped), lines(table.Unlike)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLinesBeyondTheFirstFewAreNamedByNumber(t *testing.T) {
	table, err := sheet.Read([]byte("Item,Price\n"+strings.Repeat("x,1\ny,2\nSubtotal,3\n", 7)+"Total,21"), sheet.Options{})
	if want := "and 3 more (line 19, 22-23)"; err != nil || table.Skipped[len(table.Skipped)-1] != want {
		t.Errorf("got %+v, %v; want %s", table, err, want)
	}
}

func TestHiddenRowsThatAreLeftOutAreNamed(t *testing.T) {
	data := withFormulas(t, "x|1|10;y|2|30;z|3|50", func(book *excelize.File) { _ = book.SetRowVisible("Sheet1", 3, false) })
	table, err := sheet.Read(data, sheet.Options{HiddenRows: new(false)})
	if want := `line 3, hidden: "y"`; err != nil || strings.Join(table.Skipped, "; ") != want {
		t.Errorf("got %+v, %v; want %s", table, err, want)
	}
}
