package review

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query"
	"scalepad-mcp/internal/report/page"
)

// The limits of a page's blocks.
const (
	MaxBlocks    = 20
	MaxTextBytes = 20_000 // of one block
	MaxColumns   = 12
	MaxTableRows = 500
	MaxBars      = 30
	MaxPoints    = 400

	maxFigures   = 8
	maxCellBytes = 300
)

// Block is a section in an assistant's own words and SQL.
type Block struct {
	Heading string
	Text    string // Markdown
	SQL     string
	Show    string // number, table, bar or line; empty to go by the answer's shape
}

type shownBlock struct {
	section page.Section
	result  *query.Result // nil without SQL
}

func checkBlocks(blocks []Block) error {
	if len(blocks) > MaxBlocks {
		return fault.New(fault.LimitExceeded, "There are %d blocks; the limit is %d.", len(blocks), MaxBlocks)
	}
	for i, block := range blocks {
		if size := len(block.Heading) + len(block.Text); size > MaxTextBytes {
			return fault.New(fault.LimitExceeded, "Block %d has %d bytes of text; the limit is %d.", i+1, size, MaxTextBytes)
		}
	}
	return nil
}

func (q *reportQueries) block(ctx context.Context, block Block, zone *time.Location) (shown shownBlock, err error) {
	shown.section.Heading = block.Heading
	if strings.TrimSpace(block.Text) != "" {
		text, err := prose(block.Text)
		if err != nil {
			return shown, err
		}
		shown.section.Parts = append(shown.section.Parts, page.Part{Prose: text})
	}
	if strings.TrimSpace(block.SQL) == "" {
		return shown, nil
	}
	if shown.result, err = q.run(ctx, q.session.Explaining(), block.SQL); err != nil {
		return shown, err
	}
	parts, err := newBlockResult(block.SQL, shown.result, zone, q.engine.Tables()).show(block.Show)
	shown.section.Parts = append(shown.section.Parts, parts...)
	history := shown.result.Snapshots
	if _, isFailed := failedGap(shown.result.Gaps); isFailed {
		shown.section.Parts = append(shown.section.Parts, page.Part{Warning: "Some of the records behind this could not be read."})
	} else if len(shown.result.Gaps) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(history.ByTable)), history.IsBehind) {
		shown.section.Parts = append(shown.section.Parts, page.Part{Note: "Our records do not cover everything here, so some figures may be missing."})
	}
	return shown, err
}
