package sheet_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"scalepad-mcp/internal/report/sheet"
)

func TestADateThatAWorkbookShowsInPartIsNoted(t *testing.T) {
	for _, test := range []struct {
		style excelize.Style
		want  string
	}{
		{excelize.Style{NumFmt: 17}, "is shown without its day"},
		{excelize.Style{NumFmt: 16}, "is shown without its year"},
		{excelize.Style{CustomNumFmt: new(`[$-409]mmm\-yy;@`)}, "is shown without its day"},
		{excelize.Style{CustomNumFmt: new(`mmm\-dd`)}, "is shown without its year"},
		{excelize.Style{CustomNumFmt: new(`d\-mmm\-yy`)}, ""},
		{excelize.Style{NumFmt: 14}, ""},
	} {
		table, err := sheet.Read(workbook(t, func(book *excelize.File) {
			id, _ := book.NewStyle(&test.style)
			_ = book.SetSheetCol("Sheet1", "A1", &[]any{"Renews", 46388})
			_ = book.SetCellStyle("Sheet1", "A2", "A2", id)
		}), sheet.Options{})
		if err != nil {
			t.Fatal(err)
		}
		column := table.Columns[0]
		if got, _, _ := strings.Cut(column.Note, ","); got != test.want || column.Value(0) != "2027-01-01" {
			t.Errorf("%+v: got %v with the note %q, want %q", test.style, column.Value(0), column.Note, test.want)
		}
	}
}

func TestAFormatKeepsCellsAsWritten(t *testing.T) {
	for _, test := range []struct{ text, column, format, want string }{
		{"Serial\n12345.0\nN/A", "serial", "text", `serial [["12345.0"],["N/A"]]`},
		{"Due\nJan-27", "due", "text", `due [["Jan-27"]]`},
		{"Price,Weight\n$1,200.50", "price", "decimal_point", `price,weight [[1,200.5]]`},
	} {
		if got := shown([]byte(test.text), sheet.Options{Formats: map[string]string{test.column: test.format}}); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.text, got, test.want)
		}
	}
}
