package scalepad

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

const (
	quoteRoute        = "/quoter/v1/quotes/{quote_id}"
	sectionLinesRoute = quoteRoute + "/sections/{section_id}/line-items"

	sectionAttempts = 5
	sectionPause    = 1500 * time.Millisecond
)

func addsSectionLines(req *Request) bool {
	return req.Route == sectionLinesRoute && req.Method == http.MethodPost
}

// addSectionLines handles the 404 that Quoter gives for a section that was created a moment ago. The lines may have
// been added despite the 404, so it retries only after reading the quote and finding the section without them.
func (c *Client) addSectionLines(ctx context.Context, creds access.Credentials, req *Request) (*Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := c.doHosted(ctx, creds, req)
		if fault.KindOf(err) != fault.NotFound {
			return response, err
		}
		notFound := fault.From(err).
			Then("Read the quote. If it has this section without the lines, Quoter has yet to catch up: try again in a few seconds.")
		if attempt == sectionAttempts || !hasTime(ctx, 2*sectionPause) {
			return nil, notFound
		}
		if err := sleep(ctx, sectionPause); err != nil {
			return nil, err
		}
		section := c.readSection(ctx, creds, req)
		if !section.Exists() {
			return nil, notFound
		}
		if holdsAnyLine(section, req.Body) {
			return nil, fault.New(fault.OutcomeUnknown, "Quoter answered 404, yet the section now holds a line with the name of one that was sent.").
				Then("Read the quote, and add only the lines that it lacks.")
		}
	}
}

// readSection returns the section that the request adds to, if the quote can be read and has it.
func (c *Client) readSection(ctx context.Context, creds access.Credentials, req *Request) gjson.Result {
	quotePath, rest, _ := strings.Cut(strings.TrimSuffix(req.Path, "/line-items"), "/sections/")
	sectionID, _ := url.PathUnescape(rest)
	quote, err := c.doHosted(ctx, creds, &Request{
		Domain: catalog.Quoter, Effect: catalog.Read, Method: http.MethodGet, Route: quoteRoute, Path: quotePath, Bulk: req.Bulk,
	})
	if err != nil {
		return gjson.Result{}
	}
	for _, section := range gjson.GetBytes(quote.Body, "sections").Array() {
		if section.Get("id").String() == sectionID {
			return section
		}
	}
	return gjson.Result{}
}

func holdsAnyLine(section gjson.Result, lines []byte) bool {
	sent := gjson.GetBytes(lines, "#.name").Array()
	return slices.ContainsFunc(section.Get("line_items.#.name").Array(), func(held gjson.Result) bool {
		return slices.ContainsFunc(sent, func(name gjson.Result) bool {
			return strings.TrimSpace(name.String()) == strings.TrimSpace(held.String())
		})
	})
}
