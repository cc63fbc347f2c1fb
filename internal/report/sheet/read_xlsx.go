package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/spelling"
)

// workbook is an XLSX file: a ZIP archive of XML parts. Its sheets are streamed here, and not read by excelize,
// which gives a cell's type and style only after it has loaded the whole sheet, at ten times the memory.
type workbook struct {
	parts    map[string]*zip.File // by lower-case path
	sheets   []sheetEntry
	from1904 bool
	strings  []string          // text that cells refer to by position
	formats  []numberFormat    // by style
	tables   map[string]string // the part of the sheet that holds each Excel table, by its lower-case name
	names    []definedName

	wantsRecalculation bool
}

// definedName is a name that formulas use for a range, such as Costs.
type definedName struct {
	Name    string `xml:"name,attr"`
	Sheet   string `xml:"localSheetId,attr"` // the index of the only sheet that knows it, if any
	Formula string `xml:",chardata"`
}

type sheetEntry struct {
	Name     string `xml:"name,attr"`
	State    string `xml:"state,attr"`
	Relation string `xml:"id,attr"`
	part     string
}

// relation points from one part to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func readWorkbook(data []byte, sheet string) (cells *grid, err error) {
	book, err := openWorkbook(data)
	if err == nil {
		cells, err = book.choose(sheet)
	}
	if _, worded := errors.AsType[*fault.Error](err); err != nil && !worded {
		return nil, fault.Invalid("The file is a damaged workbook, or another kind of archive.").Then("Save it again as .xlsx or .csv.").Because(err)
	}
	return cells, err
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	book, room := &workbook{parts: map[string]*zip.File{}}, uint64(MaxUnpackedBytes)
	for _, file := range archive.File {
		if file.UncompressedSize64 > room { // package zip fails a part that is longer than it claims
			return nil, fault.New(fault.LimitExceeded, "The workbook unpacks to more than the limit of %d MiB.", MaxUnpackedBytes>>20).Then("Save the one sheet as .csv.")
		}
		room -= file.UncompressedSize64
		book.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	top, err := book.relations("")
	main := slices.IndexFunc(top, func(r relation) bool { return path.Base(r.Type) == "officeDocument" })
	if err != nil || main < 0 {
		return nil, errors.Join(err, fs.ErrNotExist)
	}
	return book, book.readOutline(top[main].Target)
}

// readOutline reads all but the sheets' cells.
func (b *workbook) readOutline(part string) error {
	var outline struct {
		XMLName    xml.Name `xml:"workbook"`
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []sheetEntry  `xml:"sheets>sheet"`
		Names  []definedName `xml:"definedNames>definedName"`
	}
	related, err := b.relations(part)
	if err = errors.Join(err, b.decode(part, &outline)); err != nil {
		return err
	}
	b.sheets, b.from1904, b.wantsRecalculation = outline.Sheets, outline.Properties.From1904, outline.Calculation.OnLoad
	b.names = outline.Names
	byID, byType := map[string]string{}, map[string]string{}
	for _, next := range related {
		byID[next.ID], byType[path.Base(next.Type)] = next.Target, next.Target
	}
	for i := range b.sheets {
		b.sheets[i].part = byID[b.sheets[i].Relation]
	}
	b.readTables()
	if part := byType["styles"]; part != "" {
		err = b.readStyles(part)
	}
	if part := byType["sharedStrings"]; b.parts[part] != nil {
		err = errors.Join(err, b.readStrings(part))
	}
	return err
}

// readTables finds which sheet each Excel table is on. Most sheets point to no other parts, and the cells can be read without them, so errors are ignored.
func (b *workbook) readTables() {
	b.tables = map[string]string{}
	seen := map[string]bool{}
	for _, sheet := range b.sheets {
		if seen[sheet.part] {
			continue
		}
		seen[sheet.part] = true
		related, _ := b.relations(sheet.part)
		for _, next := range related {
			var table struct {
				Name string `xml:"displayName,attr"`
			}
			if path.Base(next.Type) == "table" && !seen[next.Target] && b.decode(next.Target, &table) == nil {
				b.tables[strings.ToLower(table.Name)] = sheet.part
			}
			seen[next.Target] = true
		}
	}
}

// relations returns what a part points to, with each target as a key of parts.
func (b *workbook) relations(part string) ([]relation, error) {
	var list struct {
		All []relation `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, next := range list.All {
		target, isAbsolute := strings.CutPrefix(strings.ToLower(next.Target), "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		list.All[i].Target = target
	}
	return list.All, err
}

func (b *workbook) open(part string) (io.ReadCloser, error) {
	if b.parts[part] == nil {
		return nil, fs.ErrNotExist
	}
	return b.parts[part].Open()
}

// decode reads a small part whole.
func (b *workbook) decode(part string, into any) error {
	file, err := b.open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	return xml.NewDecoder(file).Decode(into)
}

// choose returns the sheet that was asked for, or else the only visible one that holds a table.
func (b *workbook) choose(asked string) (*grid, error) {
	if asked != "" {
		var all []string
		for _, sheet := range b.sheets {
			all = append(all, sheet.Name)
		}
		name, found := spelling.Match(asked, all)
		if !found {
			return nil, fault.Invalid("The workbook has no sheet %s. Its sheets are %s.", jsonvalue.Quote(asked), jsonvalue.Quote(all))
		}
		return b.readSheet(b.sheets[slices.Index(all, name)])
	}
	var filled []string
	var chosen *grid
	chosenAt, tables, read := 0, 0, map[string]bool{}
	for _, sheet := range b.sheets {
		if sheet.State != "" && sheet.State != "visible" || read[sheet.part] {
			continue
		}
		cells, err := b.readSheet(sheet)
		if err != nil {
			return nil, err
		}
		if read[sheet.part] = true; len(cells.rows) == 0 {
			continue
		}
		isTable := len(cells.rows) > 1 && (isFieldName(cells.rows[0].firstText()) || slices.ContainsFunc(cells.rows, func(r row) bool { return r.filled() > 1 }))
		if isTable {
			tables++
		}
		if isTable || chosen == nil {
			chosen, chosenAt = cells, len(filled)
		}
		filled = append(filled, sheet.Name)
	}
	switch {
	case chosen == nil:
		return nil, errNoRows()
	case len(filled) > 1 && tables != 1:
		return nil, fault.Invalid("The workbook has rows on several sheets: %s.", jsonvalue.Encode(filled)).Then("Name one in the source's sheet.")
	}
	chosen.otherSheets = slices.Delete(filled, chosenAt, chosenAt+1)
	return chosen, nil
}
