package sample

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
)

// The media types that the sandbox can make a file of.
const (
	PDF  = "application/pdf"
	XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	CSV  = "text/csv"
	PNG  = "image/png"
)

const caption = "Sample file from the ScalePad sandbox"

// File is a small but real file.
type File struct {
	Name      string
	MediaType string
	Data      []byte
}

// NewFile makes a file of one of the given media types.
func NewFile(mediaTypes ...string) (File, error) {
	switch {
	case slices.Contains(mediaTypes, PDF):
		return File{"sample.pdf", PDF, document()}, nil
	case slices.Contains(mediaTypes, XLSX):
		data, err := workbook()
		return File{"sample.xlsx", XLSX, data}, err
	case slices.Contains(mediaTypes, CSV):
		return File{"sample.csv", CSV, []byte("Name,Count\r\n" + caption + ",1\r\n")}, nil
	case slices.Contains(mediaTypes, PNG):
		var data bytes.Buffer
		err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 32, 32)))
		return File{"sample.png", PNG, data.Bytes()}, err
	}
	return File{}, fmt.Errorf("no sample file of type %v", mediaTypes)
}

func document() []byte {
	drawing := "BT /F1 18 Tf 72 720 Td (" + caption + ") Tj ET"
	objects := []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(drawing), drawing),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
	}
	// The second line is not UTF-8, as in most PDFs, so treating the file as text damages it.
	file := []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, len(file))
}

func workbook() ([]byte, error) {
	const (
		schemas   = "http://schemas.openxmlformats.org/"
		sheets    = schemas + "spreadsheetml/2006/main"
		relations = schemas + "officeDocument/2006/relationships"
		partType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
		link      = `<Relationships xmlns="` + schemas + `package/2006/relationships">` +
			`<Relationship Id="r1" Type="` + relations + `/%s" Target="%s"/></Relationships>`
	)
	parts := []struct{ name, xml string }{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + partType + `worksheet+xml"/></Types>`},
		{"_rels/.rels", fmt.Sprintf(link, "officeDocument", "xl/workbook.xml")},
		{"xl/_rels/workbook.xml.rels", fmt.Sprintf(link, "worksheet", "worksheets/sheet1.xml")},
		{"xl/workbook.xml", `<workbook xmlns="` + sheets + `" xmlns:r="` + relations + `">` +
			`<sheets><sheet name="Sample" sheetId="1" r:id="r1"/></sheets></workbook>`},
		{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + sheets + `"><sheetData>` +
			`<row r="1"><c r="A1" t="inlineStr"><is><t>` + caption + `</t></is></c></row></sheetData></worksheet>`},
	}
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, part := range parts {
		entry, err := archive.Create(part.name)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write([]byte(part.xml)); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return data.Bytes(), err
}
