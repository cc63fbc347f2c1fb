package sheet_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/report/sheet"
)

// withFormulas makes a workbook from lines such as "x|2|10=B2*5", where 10 is the formula's result.
func withFormulas(t *testing.T, lines string, change func(*excelize.File)) []byte {
	t.Helper()
	return workbook(t, func(book *excelize.File) {
		for i, line := range strings.Split("Client|Seats|Cost;"+lines, ";") {
			for j, field := range strings.Split(line, "|") {
				address, _ := excelize.CoordinatesToCellName(j+1, i+1)
				text, formula, hasFormula := strings.Cut(field, "=")
				if number, err := strconv.Atoi(text); err == nil {
					_ = book.SetCellValue("Sheet1", address, number)
				} else if text != "" {
					_ = book.SetCellValue("Sheet1", address, text)
				}
				if hasFormula {
					_ = book.SetCellFormula("Sheet1", address, formula)
				}
			}
		}
		change(book)
	})
}

func TestASummaryBelowTheTableIsNoRecord(t *testing.T) {
	const (
		list     = "x|1|10;y|2|30;"
		byClient = list + ";Totals by client;x||10=SUMIF($A$2:$A$3,A6,$C$2:$C$3);y||30"
	)
	for lines, want := range map[string]int{
		byClient + "=SUMIF($A$2:$A$3,A7,$C$2:$C$3)":                                                  2,
		byClient + "=SUMIF($A$2:$A$3,A7,$C$2:$C$3);Both||40=SUM(C6:C7)":                              2,
		list + "Annual||480=SUM(C2:C3)*12":                                                           2,
		list + "Monthly||40=SUM(Table1[Cost])":                                                       2,
		list + "MRR||70=SUMPRODUCT(B2:B3,C2:C3);Annual||840=C4*12":                                   2,
		"x|1|10;y|2|30=VLOOKUP(A3,P!A1:B9,2,0);Annual||480=SUM(C2:C3)*12":                            2,
		list + "Annual||480=SUM(Table1[Cost])*12":                                                    2,
		list + "Annual||480=SUM(Table1[[#Data],[Cost]])*12":                                          2,
		list + "Annual||480=ROUND(12*SUM($C$2:C3),0)":                                                2,
		list + "Annual||480=SUM(C$2:C3)*12":                                                          2,
		list + "Annual||480=SUM(Sheet1!C2:C3)*12":                                                    2,
		list + "Annual|before tax|480=SUM(C2:C3)*12":                                                 2,
		list + "Seats||3=SUM(B2:B99)":                                                                2,
		list + "Billed|3=SUM(B2:B3)*1|15=B4*5":                                                       2,
		list + ";x|25=C5/40*100|10=SUMIF(A2:A3,A5,C2:C3)":                                            2,
		list + ";By client;x||10=SUMIF(A:A,A6,C:C);y||30=SUMIF(A:A,A7,C:C)":                          2,
		list + ";x||10=SUMIF(Table1[Client],A5,Table1[Cost])":                                        2,
		"x|25=C2/SUM(C$2:C$3)|10;y|75=C3/SUM(C$2:C$3)|30;;x|25=C5/SUM(C$2:C$3)|10=SUMIF(A:A,A5,C:C)": 2,

		list + "Monthly||40=SUM(Costs)":                                        2,
		list + "Annual||480=SUM(costs)*12":                                     2,
		list + "Annual||480=Monthly*12":                                        2,
		list + "Annual||480=12*SUM('Sheet1'!C2:C3)":                            2,
		list + "Both||40=SUM(Costs);z|1|5":                                     3,
		list + ";x||10=SUMIF(A:A,A5,C:C);y||30=SUMIF(A:A,A6,C:C);;Tax rate|8%": 2,
		"x|1|10=B2*$B$5;y|3|30=B3*$B$5;;Price of a seat|10":                    2,

		// These are all records.
		list + "z||7=SUM(Elsewhere)":                  3,
		"x|1|10;y|2|20=C2+10;z|3|30=C3+10":            3,
		list + `z||30=VLOOKUP("y",H2:J3,3,0)`:         3,
		list + "z||7=SUM(Licences[Cost])":             3,
		list + "z||7=SUM(Other!C2:C3)*2":              3,
		list + "z||7=SUM(Other!$C:$C)":                3,
		list + "z||7=SUM(E4:G4)":                      3,
		"x|1|1=B2;y|2|3=SUM(B$2:B3);z||3=SUM(B$2:B4)": 3,
		"x||1=SUMIF($H$2:$H$3,A2,$I$2:$I$3);y||2=SUMIF($H$2:$H$3,A3,$I$2:$I$3);z||5=SUMIF($H$2:$H$3,A4,$I$2:$I$3)": 3,
	} {
		table, err := sheet.Read(withFormulas(t, lines, func(book *excelize.File) {
			_, _ = book.NewSheet("Other")
			_ = book.AddTable("Other", &excelize.Table{Name: "Licences", Range: "A1:A2"})
			for name, cells := range map[string]string{"Costs": "Sheet1!$C$2:$C$3", "Monthly": "SUM(Sheet1!$C$2:$C$3)", "Elsewhere": "Other!$C$2:$C$3"} {
				_ = book.SetDefinedName(&excelize.DefinedName{Name: name, RefersTo: cells})
			}
		}), sheet.Options{Sheet: "Sheet1"})
		if err != nil {
			t.Errorf("%s: %v", lines, err)
		} else if note := strings.Join(table.Unlike, "; "); table.Len != want || strings.Contains(note, "formula") || want == 2 && note != "" || (want < len(strings.Split(lines, ";"))) != (len(table.Skipped) > 0) {
			t.Errorf("%s: got %d records, want %d; left out %q, with the note %q", lines, table.Len, want, table.Skipped, note)
		}
	}
	filledDown := withFormulas(t, byClient, func(book *excelize.File) {
		_ = book.SetCellFormula("Sheet1", "C6", "SUMIF($A$2:$A$3,A6,$C$2:$C$3)", excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("C6:C7")})
	})
	if got, want := shown(filledDown, sheet.Options{}), `client,seats,cost [["x",1,10],["y",2,30]]`; got != want {
		t.Errorf("filled down:\n got %s\nwant %s", got, want)
	}
}

func TestARecordThatMayBeASummaryIsNamed(t *testing.T) {
	for lines, want := range map[string]string{
		"z|3|4=SUM(C2:C3)/10":                               "line 4,",
		"Fee||4=SUM(C2:C3)/10;z|1|5":                        "line 4,",
		"z||7=SUM(H2:H3)":                                   "line 4,",
		"z||7=SUM(Table2[Hours])":                           "line 4,",
		"z||40=SUM(Undefined)":                              "line 4,",
		`z||40=SUM(INDIRECT("C2:C3"))`:                      "line 4,",
		"z||40=SUM(C2:OFFSET(C4,-1,0))":                     "line 4,",
		"z||480=(C2+C3)*12":                                 "line 4,",
		"z||30=MAX(5,VLOOKUP(A4,A2:C3,3,0))":                "line 4,",
		"z||22=AVERAGE(C2:C3)*1.1;w||29=AVERAGE(C3:C4)*1.1": `line 4, a formula over other rows: "z"; line 5,`,
		";Exchange rate||2":                                 `line 5, set apart by an empty line: "Exchange rate"`,
	} {
		table, err := sheet.Read(withFormulas(t, "x|1|10;y|2|30;"+lines, func(*excelize.File) {}), sheet.Options{})
		if err != nil {
			t.Errorf("%s: %v", lines, err)
		} else if note := strings.Join(table.Unlike, "; "); !strings.Contains(note, want) || len(table.Skipped) > 0 {
			t.Errorf("%s: got the note %q, want %s; left out %q", lines, note, want, table.Skipped)
		}
	}
}

func TestANumberFormatNamesItsCurrency(t *testing.T) {
	const mixed = "mixed"
	for _, test := range []struct{ first, second, want string }{
		{`"US$"0`, `[$US$]0`, "USD"},
		{`"CA$"0`, `[$$-1009]0`, "CAD"},
		{`"CA"\$0`, `0\ [$$-C0C]`, "CAD"},
		{`"A$"0`, `[$$-C09]0;[Red]\-[$$-C09]0`, "AUD"},
		{`[$$-1409]0`, `[$$-en-NZ]0`, "NZD"},
		{`[$$-409]0`, `[$$-409]0`, ""},
		{`[$$-409]0`, `"$"0`, ""},
		{`"US$"0`, `"CA$"0`, mixed},
		{`[$$-409]0`, `[$$-1009]0`, mixed},
		{`0\ "MXN"`, `[$MXN]\ 0`, "MXN"},
		{`[$$-409]0\ "MXN"`, `0\ \M\X\N`, "MXN"},
		{`[$$-1004]0`, `[$$-1004]0.00`, ""},
		{`[$-409]0\ "all"`, `0\ "all"`, ""},
		{`[$-409]0`, `0\ "USD"`, "USD"},
		{`#,##0.00\ "MXN"`, `#,##0.00\ "USD"`, mixed},
		{`[$HKD]\ 0`, `[$USD]\ 0`, mixed},
		{`[$R-1C09]\ 0`, `[$£-809]0`, mixed},
		{`0\ [$лв.-402]`, `0\ [$€-407]`, mixed},
		{`[$$-1004]0`, `[$$-409]0`, mixed},
		{`[$$-1004]0`, `[$$-80A]0`, mixed},
		{`"R"\ 0`, `[$€-2]\ 0`, mixed},
		{`"R$"0`, `[$R$-416]0`, ""},
		{`0\ "Kr"`, `[$€-2]\ 0`, mixed},
		{`0\ "kr"`, `[$€-2]\ 0`, mixed},
		{`"¥"0`, `[$€-2]\ 0`, mixed},
		{`"MX$"0`, `"$"0`, mixed},
		{`[$R$-416]0`, `"$"0`, mixed},
	} {
		table, err := sheet.Read(withFormulas(t, "x|1|10;y|2|30", func(book *excelize.File) {
			for i, code := range []string{test.first, test.second} {
				style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
				_ = book.SetCellStyle("Sheet1", fmt.Sprint("C", i+2), fmt.Sprint("C", i+2), style)
			}
		}), sheet.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := table.Columns[2].Code
		if table.Columns[2].Doubt != nil {
			got = mixed
		}
		if got != test.want {
			t.Errorf("%s and %s: got %q, want %q", test.first, test.second, got, test.want)
		}
	}
}

func TestUnitsThatDifferInAColumnsFormatsMakeItText(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{`0" GB"`, `0" TB"`, `"10 GB"],["y",2,"30 TB"]]`},
		{`"$"0.00"/mo"`, `"$"0.00\/\y\r`, `"$10 /mo"],["y",2,"$30 /yr"]]`},
		{`0" GB"`, `0.0\ "GB"`, `10],["y",2,30]]`},
		{`0.0,"K"`, `0.0,,"M"`, `10],["y",2,30]]`},
		{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_)`, `"$"0;0" CR"`, `10],["y",2,30]]`},
	} {
		data := withFormulas(t, "x|1|10;y|2|30", func(book *excelize.File) {
			for i, code := range []string{test.first, test.second} {
				style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
				_ = book.SetCellStyle("Sheet1", fmt.Sprint("C", i+2), fmt.Sprint("C", i+2), style)
			}
		})
		if got := shown(data, sheet.Options{}); !strings.HasSuffix(got, test.want) {
			t.Errorf("%s and %s: got %s, want %s", test.first, test.second, got, test.want)
		}
	}
}

func TestABuiltInCurrencyFormatIsNotTakenForEuros(t *testing.T) {
	data := withFormulas(t, "x|1|10;y|2|30", func(book *excelize.File) {
		accounting, _ := book.NewStyle(&excelize.Style{NumFmt: 44})
		euros, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new(`[$€-2]\ 0`)})
		_ = book.SetCellStyle("Sheet1", "C2", "C2", accounting)
		_ = book.SetCellStyle("Sheet1", "C3", "C3", euros)
	})
	if got, want := shown(data, sheet.Options{}), "holds amounts in $ and €"; !strings.Contains(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
