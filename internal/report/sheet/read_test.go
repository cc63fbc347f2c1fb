package sheet_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/sheet"
	"scalepad-mcp/internal/value/jsonvalue"
)

func chicago() *time.Location { return time.FixedZone("CST", -6*3600) }

// shown reads a file as its column names and JSON rows, or as the first refusal or doubt.
func shown(data []byte, options sheet.Options) string {
	options.Zone = chicago
	table, err := sheet.Read(data, options)
	if err != nil {
		return string(fault.KindOf(err)) + ": " + err.Error()
	}
	for _, column := range table.Columns {
		if column.Doubt != nil {
			return "doubt: " + column.Doubt.Error()
		}
	}
	rows := make([][]any, table.Len)
	for i := range rows {
		rows[i] = table.Row(i)
	}
	return strings.Join(table.Names(), ",") + " " + string(jsonvalue.Encode(rows))
}

const (
	cleanList = "Serial,Café,Unit Price ($),Bought\n00123,\"Hale, Ng\",1234.5,2027-03-15\n45,Zoë,7,2027-01-02\n"
	wantList  = `serial,cafe,unit_price,bought [["00123","Hale, Ng",1234.5,"2027-03-15"],["45","Zoë",7,"2027-01-02"]]`
)

func TestUntidyFilesReadAsTheCleanOne(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanList)
	for name, text := range map[string]string{
		"clean":               cleanList,
		"mark and CRLF":       "\uFEFF" + strings.ReplaceAll(cleanList, "\n", "\r\n"),
		"UTF-16":              utf16,
		"title and gaps":      "Price list\nExported:,2027-01-02\n\n" + strings.ReplaceAll(cleanList, "\n", "\n,,,\n"),
		"totals and a note":   cleanList + "Total,,1241.5,\n\nPrices exclude tax\n",
		"header on each page": strings.Replace(cleanList, "45,", "Serial,Café,Unit Price ($),Bought\n45,", 1),
		"German":              "sep=;\nSerial;Café;Unit Price;Bought\n00123;Hale, Ng;1.234,50 €;15.03.2027\n45;Zoë;7,00 €;02.01.2027",
		"semicolons":          "SERIAL;CAFÉ;UNIT PRICE;BOUGHT\n00123;Hale, Ng;1 234,5;15/03/2027\n45;Zoë;7;02/01/2027",
		"American":            "Serial\tCafé\tUnit Price\tBought\n=\"00123\"\tHale, Ng\t$1,234.50\t3/15/27 12:00 AM\n45\t Zoë \t$7\t1/2/27 12:00 AM",
		"Markdown":            "| Serial | Café | Unit Price | Bought |\n|---|:--|--:|---|\n| 00123 | Hale, Ng | 1,234.50 | March 15, 2027 |\n| 45 | Zoë | 7 | 2-Jan-27 |",
	} {
		if got := shown([]byte(text), sheet.Options{}); got != wantList {
			t.Errorf("%s:\n got %s\nwant %s", name, got, wantList)
		}
	}
}

func TestValuesAndRefusals(t *testing.T) {
	for _, test := range []struct{ text, format, want string }{
		{"a\n(12.50)\n3-\nN/A\n1e3", "", `a [[-12.5],[-3],[null],[1000]]`},
		{"a\n15%\n0", "", `a [[0.15],[0]]`},
		{"Renews\n46461", "", `doubt: Line 2, column renews: "46461" could be a number or a date that has lost its format.`},
		{"a\n $ -   \n $ 5.00 \n$-\n-", "", `a [[0],[5],[0],[null]]`},
		{"a;b\n-   €;x\n5,50 €;y", "", `a,b [[0,"x"],[5.5,"y"]]`},
		{"a,build\n192.168.100.200,19045.3930\n10.100.100.101,22631.3000", "", `a,build [["192.168.100.200","19045.3930"],["10.100.100.101","22631.3000"]]`},
		{"| a | b |\n|---|---|\n| `A1` | 5 |\n| **B2** | 6 |\n| **Total** | **11** |", "", `a,b [["A1",5],["B2",6]]`},
		{"a,b\n'00123,'t Hooft\n'456,'1 or 2'", "", `a,b [["00123","'t Hooft"],["456","'1 or 2'"]]`},
		{"Cell,Change\n+15551234567,+12\n+34 612 345 678,-3", "", `cell,change [["+15551234567",12],["+34 612 345 678",-3]]`},
		{"Safeguard,Price\n3.1,3.1\n3.10,3.10", "", `safeguard,price [["3.1",3.1],["3.10",3.1]]`},
		{"a,b\n14.9,1.10\n14.10,1.25", "", `a,b [["14.9",1.1],["14.10",1.25]]`},
		{"a\n3.1\n3.10", "decimal_point", `a [[3.1],[3.1]]`},
		{"a\n007\n12", "", `a [["007"],["12"]]`},
		{"a\n1234567890123456789", "", `a [["1234567890123456789"]]`},
		{"a\n7490\n7420\nT14", "", `a [["7490"],["7420"],["T14"]]`},
		{"a\nTRUE\nfalse", "", `a [[true],[false]]`},
		{"a\n2027-03-15 14:30\n2027-03-15T01:00:00+01:00", "", `a [["2027-03-15T20:30:00Z"],["2027-03-15T00:00:00Z"]]`},
		{"a,a,,2027\n27\" screen,x,y,z", "", `a_1,a_2,column_3,column_2027 [["27\" screen","x","y","z"]]`},
		{",a,b\n0,x,y\n1,z,w", "", `column_1,a,b [[0,"x","y"],[1,"z","w"]]`},
		{"a,b\n\"two\nlines\",1", "", `a,b [["two\nlines",1]]`},
		{"a,b\n", "", `a,b []`},
		{"a,,c\nx,y,1\nz,w,2", "", `a,column_2,c [["x","y",1],["z","w",2]]`},
		{"a\nAcme\nHale, Ng\nZed", "", `a [["Acme"],["Hale, Ng"],["Zed"]]`},
		{"a,b\nAcme,1\nAcme,2\nAcme Total,3\nZed,4\nTotal for Zed,4\nTotal (USD),7", "", `a,b [["Acme",1],["Acme",2],["Zed",4]]`},
		{"a,b,c\nx,5,USD\ny,6,USD\nTotal,11,USD", "", `a,b,c [["x",5,"USD"],["y",6,"USD"]]`},
		{"a,b,c\nx,PC,5\ny,PC,6\nTotal:,2 items,11", "", `a,b,c [["x","PC",5],["y","PC",6]]`},
		{"a,b,c\nx,PC,5\nx,Total,5\ny,PC,6\ny,Dock,1\ny,Total,7", "", `a,b,c [["x","PC",5],["y","PC",6],["y","Dock",1]]`},
		{"a,b,c\nx,Basic,5\ny,Total,5\nTotal,Basic,7", "", `a,b,c [["x","Basic",5],["y","Total",5],["Total","Basic",7]]`},
		{"a,b,c\nx,1,5\ny,3,7\nTotal,4,12\nAverage,2,6", "", `a,b,c [["x",1,5],["y",3,7]]`},
		{"a,b\nx,33.33\ny,66.66\nTotal Monthly,100.00", "", `a,b [["x",33.33],["y",66.66]]`},
		{"a,b\nx,1\ny,2\nHardware Subtotal,3\nz,4\nw,5\nTotal Services,9\nv,6\nTotal Labour,6\nTotal,18", "", `a,b [["x",1],["y",2],["z",4],["w",5],["v",6]]`},
		{"a,b,c\nx,1,10\ny,1,20\n,,30\nz,1,5\nw,1,6\n,,11\n,,41", "", `a,b,c [["x",1,10],["y",1,20],["z",1,5],["w",1,6]]`},
		{"a,b\nx,10\nTotal Due,10", "", `a,b [["x",10]]`},
		{"a,b\nx,10\ny,20\nSub Total,30\nTax,3\nPayments,-5\nAmount Due,28", "", `a,b [["x",10],["y",20]]`},
		{"a,b,c,d\nx,2,5,10\ny,1,2,2\nTotal Monthly,3,4,12", "", `a,b,c,d [["x",2,5,10],["y",1,2,2]]`},
		{"a,b,c\nx,10,20%\ny,2,30%\nAll clients,12,22%", "", `a,b,c [["x",10,0.2],["y",2,0.3]]`},
		{"a,b\nAcme,A1\nAcme Count,1\nZed,Z1\nZed Count,1\nGrand Count,2", "", `a,b [["Acme","A1"],["Zed","Z1"]]`},
		{"a,b\nAcme,A1\nZed,Z1\nTotal devices,2", "", `a,b [["Acme","A1"],["Zed","Z1"]]`},
		{"Serial\nA1\nA2\n\n(2 rows affected)", "", `serial [["A1"],["A2"]]`},
		{"a,b\nBasic,5\nTotal Protection,5", "", `a,b [["Basic",5],["Total Protection",5]]`},
		{"a,b,c\nx,1,10\ny,1,20\nTotal Protection,2,45\nAll Saints School,1,75", "", `a,b,c [["x",1,10],["y",1,20],["Total Protection",2,45],["All Saints School",1,75]]`},
		{"a,b\nx,1\ny,1\nAll Saints School,2\nz,1", "", `a,b [["x",1],["y",1],["All Saints School",2],["z",1]]`},
		{"a,b\nx,5\nPage 1 of 2\na,b\ny,6\nPage 2 of 2", "", `a,b [["x",5],["y",6]]`},
		{"Serial\n------\nA1\nA2", "", `serial [["A1"],["A2"]]`},
		{"a,b\nTotal Protection,1\nNorton Total,2", "", `a,b [["Total Protection",1],["Norton Total",2]]`},
		{"a,b\nx,5\ny,6\nTotal before tax,11\nVAT 20%,2.2\nTotal due,13.2\n2 items", "", `a,b [["x",5],["y",6]]`},
		{"a,b\nx,5\ny,6\nTotal Tax Help,12", "", `a,b [["x",5],["y",6],["Total Tax Help",12]]`},
		{"Price\n5.50\nfree\nPOA\n10", "", `doubt: Line 3, column price: "free" is not a number, unlike the rest.`},
		{"a\n15%\n0\n20", "", `doubt: Line 4, column a: "20" has no percent sign, unlike others.`},
		{"Mobile,Firmware\n+15551234567,1.10", "", `mobile,firmware [["+15551234567","1.10"]]`},
		{"Client\n- Acme\n- Hale, Ng\n3. Zed", "", `client [["Acme"],["Hale, Ng"],["Zed"]]`},
		{"a,b\nx,1.10\ny,2.20\n,3.30", "", `a,b [["x",1.1],["y",2.2]]`},
		{"a,b\nx,1\ny,2\n,4", "", `a,b [["x",1],["y",2],[null,4]]`},
		{"a;b\n1.234;x", "", `doubt: Line 2, column a: "1.234" could be 1.234 or 1234.`},
		{"a;b\n1.234;x", "decimal_comma", `a,b [[1234,"x"]]`},
		{"a,b\n\"$1,299\",\"10,20\"\n$189,20", "", `doubt: Line 2, column a: "$1,299" could be 1299 or 1.299.`},
		{"a\n\"1,299\"\n\"2,450\"\n\"1,20\"", "", `doubt: Line 2, column a: "1,299" could be 1299 or 1.299.`},
		{"a;b\n1.299 €;15.6\n899 €;14", "", `doubt: Line 2, column a: "1.299 €" could be 1.299 or 1299.`},
		{"a\n27-03-15\n26-12-20", "", `doubt: Line 2, column a: "27-03-15" could begin with its day or its year.`},
		{"a\n27-03-15\n26-12-20", "day_first", `a [["2015-03-27"],["2020-12-26"]]`},
		{"a\n27-03-26\n14-12-26", "", `a [["2026-03-27"],["2026-12-14"]]`},
		{"a,b\n03/04/2026,24.10.12\n05/06/2026,23.11.20", "", `doubt: Line 2, column a: "03/04/2026" could be month/day or day/month.`},
		{"a;b\n1.234;2,5", "", `a,b [[1234,2.5]]`},
		{"a,b\n950 €,x\n1.234 €,y", "", `doubt: Line 3, column a: "1.234 €" could be 1.234 or 1234.`},
		{"a,b\n950 €,x\n1.234 €,y", "decimal_comma", `a,b [[950,"x"],[1234,"y"]]`},
		{"a,b\n1.234,x\n0.125,y", "", `a,b [[1.234,"x"],[0.125,"y"]]`},
		{"a,b\n\"$1,234\",x\n$950,y", "", `a,b [[1234,"x"],[950,"y"]]`},
		{"a\n01/02/2027", "", `doubt: Line 2, column a: "01/02/2027" could be month/day or day/month.`},
		{"a\n01/02/2027", "day_first", `a [["2027-02-01"]]`},
		{"a\n13/02/2027\n02/13/2027\n01/02/2027", "", `doubt: Line 4, column a: "01/02/2027" could be month/day or day/month.`},
		{"a\n1.50\n2.50\ncall us", "", `doubt: Line 4, column a: "call us" is not a number, unlike the rest.`},
		{"a\n1.50\n2.50\ncall us", "text", `a [["1.50"],["2.50"],["call us"]]`},
		{"due\n46461", "", `doubt: Line 2, column due: "46461" could be a number or a date that has lost its format.`},
		{"a\n46461", "day_numbers", `a [["2027-03-15"]]`},
		{"```csv\na,b\nx,1\n```", "", `a,b [["x",1]]`},
		{"a\n$1\n€2", "", `doubt: The column a holds amounts in $ and €.`},
		{"serial\n1.23457E+11", "", `doubt: Line 2, column serial: "1.23457E+11" is a code that a spreadsheet has rounded, and its digits are lost.`},
		{"a,b\nx,1\nHale, Ng,2\ny,3", "", `InvalidArguments: Line 3 has 3 fields, and the header on line 1 has 2.`},
		{"a,b\nx,1\ny,\"open\nz,2\n", "", `InvalidArguments: Line 3 opens a quote that is not closed.`},
		{"qty\n100\n3\ncall us", "", `doubt: Line 4, column qty: "call us" is not a number, unlike the rest.`},
		{"a\n10\n3\n#DIV/0!", "", `doubt: Line 4, column a: "#DIV/0!" is not a number, unlike the rest.`},
		{"model\n7490\n7420\nMacBook Air", "", `model [["7490"],["7420"],["MacBook Air"]]`},
		{"a\n10115\n02134\n60601", "", `a [["10115"],["02134"],["60601"]]`},
		{"Name\nNg, Zoë\nHale, Al", "", `name [["Ng, Zoë"],["Hale, Al"]]`},
		{"client,Q1,Q2\nAcme,1,2", "", `client,q1,q2 [["Acme",1,2]]`},
		{"Client #,Client,deviceId\n12,Acme,7", "", `client_number,client,device_id [["12","Acme","7"]]`},
		{"Price ($),Price (€)\n1,2", "", `price_1,price_2 [[1,2]]`},
		{"Client,Serial\nAcme,A1\n\nProduct,Seats\nOffice,4", "", `InvalidArguments: Line 4, which begins "Product", is the header of a second table.`},
		{"Name,Serial\nA,S1\nSerial,Name\nS2,B", "", `InvalidArguments: Line 3, which begins "Serial", is the header of a second table.`},
		{"\"a\",b\nx,1\n\uFEFF\"a\",b\ny,2", "", `a,b [["x",1],["y",2]]`},
		{"a\nCaf\xe9", "", `InvalidArguments: The file is neither a workbook nor Unicode text.`},
		{" \n\n", "", `InvalidArguments: The file has no rows.`},
	} {
		var options sheet.Options
		if test.format != "" {
			options.Formats = map[string]string{"A": test.format}
		}
		if got := shown([]byte(test.text), options); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.text, got, test.want)
		}
	}
}

func workbook(t testing.TB, fill func(book *excelize.File)) []byte {
	t.Helper()
	book := excelize.NewFile()
	fill(book)
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func rowsOf(t testing.TB, rows ...[]any) []byte {
	return workbook(t, func(book *excelize.File) {
		for i, row := range rows {
			_ = book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row)
		}
	})
}

func TestAFirstLineThatMayBeARecordIsInDoubt(t *testing.T) {
	for text, isHeader := range map[string]bool{
		"Acme Corp\nBright Dental\nZed":           false,
		"Ford Motor Company\nZed":                 false,
		"5CG123AB\nPF2ABC12":                      false,
		"RECEPTION\nPC-01\nPC-02":                 false,
		"al@example.com\nbo@example.com":          false,
		"1,2\n3,4":                                false,
		"Acme,5\nZed,7":                           false,
		"Acme,n/a\nZed,7":                         false,
		"Acme,call us,5\nZed,7,6":                 false,
		"Acme,Server\nZed,Laptop\nNg,Server":      false,
		"Al Ng,Owner\nBo Li,Account\nCy Yu,Sales": false,
		"Acme,Active\nZed,Lapsed":                 false,
		"Al Ng,Owner\nBo Li,CFO":                  false,
		"Acme,New server\nZed,Firewall":           false,
		"deviceName,serialNumber\nPC1,A1":         true,
		"Serials to check\nA1":                    true,
		"Practice ID,Doctor\nP1,Al":               true,
		"Workstation,Last logon user\nPC1,al":     true,
		"Companies\nAcme\nZed":                    true,
		"Client name,Ort\nAcme,Köln":              true,
		"Kunde,Preis\nAcme,5":                     true,
		"Client,2026,2027\nAcme,1,2":              true,
		"Adresse\nal@example.com":                 true,
	} {
		table, err := sheet.Read([]byte(text), sheet.Options{})
		if err != nil || (table.HeaderDoubt == nil) != isHeader {
			t.Errorf("%q: %v, %+v", text, err, table)
		}
	}
	const want = `column_1 [["Acme"],["Hale, Ng"],["Acme"]]`
	if got := shown([]byte("Acme\nHale, Ng\nAcme"), sheet.Options{Header: new(false)}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHiddenRowsNeedAChoice(t *testing.T) {
	data := workbook(t, func(book *excelize.File) {
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Client", "Acme", "Gone", "Zed"})
		_ = book.SetRowVisible("Sheet1", 3, false)
	})
	for want, choice := range map[string]*bool{
		"InvalidArguments: The sheet hides or filters out 1 of its 3 rows, the first on line 3.": nil,
		`client [["Acme"],["Zed"]]`:          new(false),
		`client [["Acme"],["Gone"],["Zed"]]`: new(true),
	} {
		if got := shown(data, sheet.Options{HiddenRows: choice}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAColumnIsFoundByItsHeadingOrAFairGuess(t *testing.T) {
	table, err := sheet.Read([]byte("Serial No,Unit Price ($),Client,Part No,Part Name,Account No,Contact Name,Service Tag #\nx,1,y,z,w,1,Al,T1"), sheet.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"Unit Price ($)": "unit_price", "UnitPrice": "unit_price", "serial": "serial_no", "serial_number": "serial_no", "S/N": "serial_no",
		"client_name": "client", "part": "", "price": "", "name": "", "contact": "contact_name", "service_tag": "service_tag_number",
		"account": "", "account_name": "", "contact_number": "", "client_number": "",
	} {
		if got := table.Meant(name); got != want {
			t.Errorf("%s is taken for %q, want %q", name, got, want)
		}
	}
}

func TestWorkbooks(t *testing.T) {
	list := func(book *excelize.File) {
		padded, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")})
		date, _ := book.NewStyle(&excelize.Style{NumFmt: 14})
		_ = book.SetSheetRow("Sheet1", "B1", &[]any{"Devices of 2027"})
		_ = book.SetSheetRow("Sheet1", "B3", &[]any{"Client", "Serial", "Price", "Bought", "Spare"})
		_ = book.SetSheetRow("Sheet1", "B4", &[]any{"Acme", 123, 1.234, 46461, true})
		_ = book.SetSheetRow("Sheet1", "B5", &[]any{nil, "0045", 0.30000000000000004, "2027-01-02", false})
		_ = book.SetCellStyle("Sheet1", "C4", "C4", padded)
		_ = book.SetCellStyle("Sheet1", "E4", "E4", date)
		_ = book.MergeCell("Sheet1", "B4", "B5")
	}
	withSheet := func(rows ...[]any) []byte {
		return workbook(t, func(book *excelize.File) {
			list(book)
			_, _ = book.NewSheet("Other")
			for i, row := range rows {
				_ = book.SetSheetRow("Other", fmt.Sprint("A", i+1), &row)
			}
		})
	}
	const want = `client,serial,price,bought,spare [["Acme","00123",1.234,"2027-03-15",true],["Acme","0045",0.3,"2027-01-02",false]]`
	times := workbook(t, func(book *excelize.File) {
		clock, _ := book.NewStyle(&excelize.Style{NumFmt: 20})
		elapsed, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("[h]:mm")})
		_ = book.SetSheetRow("Sheet1", "A1", &[]any{"From", "Hours"})
		_ = book.SetSheetRow("Sheet1", "A2", &[]any{0.375, 1.0625})
		_ = book.SetCellStyle("Sheet1", "A2", "A2", clock)
		_ = book.SetCellStyle("Sheet1", "B2", "B2", elapsed)
	})
	currencies := workbook(t, func(book *excelize.File) {
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Price", 10, 20})
		for address, code := range map[string]string{"A2": `[$$-409]#,##0.00`, "A3": `#,##0.00\ [$€-407]`} {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			_ = book.SetCellStyle("Sheet1", address, address, style)
		}
	})
	uncalculated := workbook(t, func(book *excelize.File) {
		list(book)
		_ = book.SetCellFormula("Sheet1", "G4", "D4*2")
	})
	codes := workbook(t, func(book *excelize.File) {
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Price", 10, 20})
		for address, code := range map[string]string{"A2": `[$CAD]\ #,##0.00`, "A3": `#,##0.00 "USD"`} {
			style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			_ = book.SetCellStyle("Sheet1", address, address, style)
		}
	})
	month := workbook(t, func(book *excelize.File) {
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("mmmm")})
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Renews", 46461})
		_ = book.SetCellStyle("Sheet1", "A2", "A2", style)
	})
	// XlsxWriter gives every formula the result 0, unless it is told another.
	withResults := func(results ...any) []byte {
		return workbook(t, func(book *excelize.File) {
			_ = book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})
			_ = book.SetSheetCol("Sheet1", "A1", new(append([]any{"Price"}, results...)))
			_ = book.SetCellFormula("Sheet1", "A2", "B2*2")
			_ = book.SetCellFormula("Sheet1", "A3", "B3*2")
		})
	}
	twoTables := withSheet([]any{"a", "b"}, []any{1, 2})
	for name, test := range map[string]struct {
		data        []byte
		sheet, want string
	}{
		"one sheet":          {workbook(t, list), "", want},
		"a sheet of notes":   {withSheet([]any{"Read me"}), "", want},
		"a rounded code":     {rowsOf(t, []any{"ICC id"}, []any{8.94410003012345e18}), "", `doubt: Line 2, column icc_id: "8.94410003012345E+18" is a code that a spreadsheet has rounded, and its digits are lost.`},
		"escapes":            {rowsOf(t, []any{"Name"}, []any{"a & <b>\r\nc"}), "", `name [["a & <b>\r\nc"]]`},
		"two currencies":     {currencies, "", `doubt: The column price holds amounts in $ and €.`},
		"no result":          {uncalculated, "", `InvalidArguments: Cell G4 holds a formula with no result.`},
		"two codes":          {codes, "", `doubt: The column price holds amounts in CAD and USD.`},
		"a month's name":     {month, "", `renews [["2027-03-15"]]`},
		"zero results":       {withResults(0, 0), "", `doubt: Line 2, column price: the formula has not been worked out.`},
		"real results":       {withResults(0, 4), "", `price [[0],[4]]`},
		"a list and a table": {withSheet([]any{"Serial"}, []any{"A1"}), "", `InvalidArguments: The workbook has rows on several sheets: ["Sheet1","Other"].`},
		"times":              {times, "", `from,hours [["9:00","25:30"]]`},
		"two tables":         {twoTables, "", `InvalidArguments: The workbook has rows on several sheets: ["Sheet1","Other"].`},
		"one by its name":    {twoTables, "other", `a,b [[1,2]]`},
		"cut short":          {twoTables[:len(twoTables)/2], "", "InvalidArguments: The file is a damaged workbook, or another kind of archive."},
	} {
		if got := shown(test.data, sheet.Options{Sheet: test.sheet}); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestARowThatSumsItsColumnIsATotalWhateverItsLabel(t *testing.T) {
	data := workbook(t, func(book *excelize.File) {
		_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Client", "Acme", "Zed", "Ng", "MRR"})
		_ = book.SetSheetCol("Sheet1", "B1", &[]any{"Price", 10, 20, 30, 60})
		_ = book.SetCellFormula("Sheet1", "B4", "SUM(C2:C3)")
		_ = book.SetCellFormula("Sheet1", "B5", "SUM(B2:B4)")
	})
	if got, want := shown(data, sheet.Options{}), `client,price [["Acme",10],["Zed",20],["Ng",30]]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDatesThatASpreadsheetMayHaveSwapped(t *testing.T) {
	march := func(day int) time.Time { return time.Date(2027, 3, day, 0, 0, 0, 0, time.UTC) }
	for _, test := range []struct {
		day                int
		text, format, want string
	}{
		{4, "13/04/2027", "", "doubt: Line 2, column due: the spreadsheet may have swapped day and month"},
		{4, "13/04/2027", "day_first", `due [["2027-04-03"],["2027-04-13"]]`},
		{4, "13/04/2027", "month_first", `due [["2027-03-04"],["2027-04-13"]]`},
		{4, "04/13/2027", "month_first", `due [["2027-04-03"],["2027-04-13"]]`},
		{4, "2027-04-13", "", `due [["2027-03-04"],["2027-04-13"]]`},
		{20, "13/04/2027", "", `due [["2027-03-20"],["2027-04-13"]]`},
	} {
		got := shown(rowsOf(t, []any{"Due"}, []any{march(test.day)}, []any{test.text}), sheet.Options{Formats: map[string]string{"due": test.format}})
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAColumnSaysWhatItsValuesHide(t *testing.T) {
	styled := func(style excelize.Style) []byte {
		return workbook(t, func(book *excelize.File) {
			id, _ := book.NewStyle(&style)
			_ = book.SetSheetCol("Sheet1", "A1", &[]any{"a", 0.15, 0.05})
			_ = book.SetCellStyle("Sheet1", "A2", "A3", id)
		})
	}
	for want, files := range map[string][][]byte{
		"15% is 0.15":                 {styled(excelize.Style{NumFmt: 9}), styled(excelize.Style{CustomNumFmt: new("0.0%")})},
		"whose year was read as 1999": {[]byte("a\n12/31/99\n01/15/27")},
		"units that differ":           {[]byte("Size,Unit\n500,GB\n2,TB")},
		"holds figures": {styled(excelize.Style{NumFmt: 46}), []byte("a\n03/2027\n01/2028"), []byte("a\nMar 27\nJan 28"), []byte("a\n27-Mar"), []byte("a\n16 GB\n8 GB"),
			[]byte("a\n7/1/2026 11:30 PM EDT\n12/1/2026 1:00 AM EST"), []byte("a\n$900/mo\n$1200/mo"), []byte("a\nWed 7/15/26\nMon 12/14/26"),
			[]byte("a\n7/1/2026 9:00 AM (EDT)\n12/1/2026 9:00 AM (EST)")},
	} {
		for i, data := range files {
			if table, err := sheet.Read(data, sheet.Options{}); err != nil || !strings.Contains(table.Columns[0].Note, want) && (want != "holds figures" || !table.Columns[0].HoldsFigures) {
				t.Errorf("file %d lacks the note %q: %v, %+v", i, want, err, table)
			}
		}
	}
}

func TestLimitsOfAFile(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: sheet.MaxUnpackedBytes + 1})
	_ = archive.Close()
	for name, data := range map[string][]byte{
		"bytes":    make([]byte, sheet.MaxFileBytes+1),
		"unpacked": bomb.Bytes(),
		"rows":     []byte("a\n" + strings.Repeat("x\n", sheet.MaxRows+1)),
		"columns":  []byte(strings.Repeat("a,", sheet.MaxColumns) + "a"),
		"sparse":   []byte(strings.Repeat("a,", 99) + "a\n" + strings.Repeat("x\n", sheet.MaxCells/100+1)),
		"cells":    []byte(strings.Repeat(strings.Repeat("a,", 99)+"a\n", sheet.MaxCells/100+1)),
	} {
		if got := shown(data, sheet.Options{}); !strings.HasPrefix(got, "LimitExceeded") {
			t.Errorf("%s: %.200s", name, got)
		}
	}
}
