package standalone

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"scalepad-mcp/internal/sandbox/refusal"
	"scalepad-mcp/internal/sandbox/spec"
)

// maxLimit is both the largest and the default page size.
const maxLimit = 100

// maxPage keeps the offset from overflowing.
const maxPage = 1 << 20

// hostedQuery translates a query, and returns the page number apart from it.
func hostedQuery(match spec.Match, rawQuery string) (hosted url.Values, page int, err error) {
	given, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, 0, refusal.BadRequest("The query is not well formed.")
	}
	if name := hostedSpelling(given); name != "" {
		return nil, 0, refusal.BadRequest("%s is in the hosted API's spelling.", name)
	}
	hosted, page = url.Values{}, 1
	if match.Query("page_size") != nil {
		limit, _ := strconv.Atoi(cmp.Or(given.Get("limit"), strconv.Itoa(maxLimit)))
		page, _ = strconv.Atoi(cmp.Or(given.Get("page"), "1"))
		if limit < 1 || limit > maxLimit || page < 1 || page > maxPage {
			return nil, 0, refusal.BadRequest("page starts at 1, and limit is 1 to %d.", maxLimit)
		}
		hosted.Set("page_size", strconv.Itoa(limit))
		given.Del("limit")
		given.Del("page")
	}
	for name, values := range given {
		for _, value := range values {
			hosted.Add(hostedParameter(name, value))
		}
	}
	return hosted, page, nil
}

// hostedSpelling returns a parameter that is spelled as the hosted API does. After translation it would wrongly be accepted.
func hostedSpelling(given url.Values) string {
	for name, values := range given {
		if name == "sort_by" || name == "fields" {
			name += "=" + strings.Join(values, ",")
		}
		if strings.Contains(name, "record_") || strings.Contains(name, "+") || name == "mpn" {
			return name
		}
	}
	return ""
}

func hostedParameter(name, value string) (hostedName, hostedValue string) {
	timestamps := strings.NewReplacer("created_at", "record_created_at", "modified_at", "record_updated_at")
	switch name {
	case "fields":
		return name, value
	case "sort_by":
		return "sort", timestamps.Replace(value)
	case "mpns":
		return "filter[mpn]", "in:" + value
	}
	// Values are taken as they come here, so quoting keeps every character of them.
	field, operator, _ := strings.Cut(strings.TrimSuffix(name, "]"), "[")
	quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
	return "filter[" + timestamps.Replace(field) + "]", cmp.Or(operator, "eq") + ":" + quoted
}
