package quoter

import (
	"fmt"
	"net/url"
	"strconv"

	"scalepad-mcp/internal/fault"
)

// cursorFormat holds the page's size beside its number, so that changing page_size on the way skips no record.
const cursorFormat = "page-%d-size-%d"

type page struct{ number, size int }

func readPage(hosted url.Values) (page, error) {
	if cursor := hosted.Get("cursor"); cursor != "" {
		return parseCursor(cursor)
	}
	first := page{number: 1, size: maxPageSize}
	if size, err := strconv.Atoi(hosted.Get("page_size")); err == nil && size > 0 {
		first.size = min(size, maxPageSize)
	}
	return first, nil
}

func parseCursor(cursor string) (page, error) {
	var p page
	_, err := fmt.Sscanf(cursor, cursorFormat, &p.number, &p.size)
	if err != nil || p.cursor() != cursor || p.number < 1 || p.size < 1 || p.size > maxPageSize {
		return page{}, fault.Invalid("The cursor is not one from standalone Quoter.").
			Then("Pass next_cursor exactly as it came, or start again without a cursor.")
	}
	return p, nil
}

func (p page) cursor() string { return fmt.Sprintf(cursorFormat, p.number, p.size) }

func (p page) next() page { return page{number: p.number + 1, size: p.size} }

func (p page) addTo(standalone url.Values) {
	standalone.Set("page", strconv.Itoa(p.number))
	standalone.Set("limit", strconv.Itoa(p.size))
}
