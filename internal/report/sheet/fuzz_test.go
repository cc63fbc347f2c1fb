package sheet_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/report/sheet"
)

// checkRead holds for any bytes: they are refused, or every value is of its column's kind.
func checkRead(t *testing.T, data []byte, options sheet.Options) {
	options.Zone = chicago
	table, err := sheet.Read(data, options)
	if err != nil {
		if kind := fault.KindOf(err); kind != fault.InvalidArguments && kind != fault.LimitExceeded {
			t.Fatal(err)
		}
		return
	}
	for row := range table.Len {
		for i, value := range table.Row(row) {
			text, isText := value.(string)
			number, _ := value.(json.Number)
			_, isBool := value.(bool)
			_, dayErr := time.Parse(time.DateOnly, text)
			_, momentErr := time.Parse(time.RFC3339, text)
			fits := map[sheet.Kind]bool{sheet.Text: isText, sheet.Number: json.Valid([]byte(number)), sheet.Day: dayErr == nil, sheet.Moment: momentErr == nil, sheet.Boolean: isBool}
			if column := table.Columns[i]; value != nil && !fits[column.Kind] {
				t.Fatalf("%#v is in %+v", value, column.Column)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		cleanList, "sep=\"\na", "a;b\n1.234,5;\"", "|a|\n|-|\n|1/2/27 3:04 PM|", "a\n=\"\n'=1\n.e5\n1e+999", "at\n2027-03-15 14:30:00\n2027-03-15T01:00:00+01:00", "Total,1\nx,1\n,2", "Client,b\nA\n,1\nB\n,2", "A\na,b\nx,1\nB\na,b\ny,2",
		"ends\n9999-12-31 23:59:59\n0000-01-01T00:00:00+01:00",
	} {
		f.Add([]byte(seed), true)
	}
	f.Add(rowsOf(f, []any{"a", "b"}, []any{"x", 1.5}), false)
	f.Fuzz(func(t *testing.T, data []byte, hasHeader bool) {
		checkRead(t, data, sheet.Options{})
		checkRead(t, data, sheet.Options{Header: &hasHeader})
	})
}

// FuzzReadWorkbook changes the XML inside the archive, which changed bytes of the archive would seldom reach past its checksums.
func FuzzReadWorkbook(f *testing.F) {
	f.Add(`<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>b_x000D_</t></is></c></row><row r="3" hidden="1"><c r="A3" s="1"><v>46461.5</v></c><c t="b"><v>1</v></c></row>`+
		`<row><c r="B4"><f>A1</f><v>1E+20</v></c></row><mergeCell ref="A3:A4"/>`, `<si><r><t>a</t></r><rPh><t>x</t></rPh></si>`, `[$-409]d\-mmm\-yy h:mm;@`)
	f.Add(`<row><c t="s"><v>0</v></c></row><row><c s="1"><v>-12</v></c></row>`, `<si><t>a</t></si>`, `#,##0.00\ [$€-407]`)
	f.Fuzz(func(t *testing.T, rows, strings, format string) {
		const relation = `<Relationship Id="%[1]s" Type="/%[1]s" Target="%[1]s"/>`
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		for name, content := range map[string]string{
			"_rels/.rels":               "<a>" + fmt.Sprintf(relation, "officeDocument") + "</a>",
			"_rels/officeDocument.rels": "<a>" + fmt.Sprintf(relation, "sheet") + fmt.Sprintf(relation, "styles") + fmt.Sprintf(relation, "sharedStrings") + "</a>",
			"officeDocument":            `<workbook><sheets><sheet name="a" id="sheet"/></sheets></workbook>`,
			"styles":                    `<a><numFmts><numFmt numFmtId="164" formatCode='` + format + `'/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></a>`,
			"sharedStrings":             "<sst>" + strings + "</sst>",
			"sheet":                     "<worksheet>" + rows + "</worksheet>",
		} {
			part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
			_, _ = io.WriteString(part, content)
		}
		_ = archive.Close()
		checkRead(t, data.Bytes(), sheet.Options{HiddenRows: new(true)})
	})
}
