package schema

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"scalepad-mcp/internal/value/jsonvalue"
)

var inThousands = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`) })

// decimals checks the numbers that Quoter takes as text, in members named …_decimal, and rewrites them as digits.
func (c *checker) decimals(at string, object map[string]any, names []string) {
	for _, name := range names {
		stem, isDecimal := strings.CutSuffix(name, "_decimal")
		text, _ := object[name].(string)
		if !isDecimal || strings.TrimSpace(text) == "" {
			continue
		}
		kind, _ := object[stem+"_type"].(string)
		if stem == "price" && object["percentage_price_decimal"] == nil {
			kind, _ = object["pricing_scheme"].(string)
		}
		digits, err := decimal(strings.TrimSpace(text), strings.Contains(stem+kind, "percentage"))
		if object[name] = digits; err != nil {
			c.fail("%s: %s %v", join(at, name), jsonvalue.Quote(text), err)
		}
	}
}

// decimal drops a sign that agrees with the number's type, and commas that can only separate thousands.
func decimal(text string, isPercentage bool) (string, error) {
	text, hasPercent := strings.CutSuffix(text, "%")
	text, hasDollar := strings.CutPrefix(text, "$")
	text = strings.TrimSpace(text)
	if inThousands().MatchString(text) && (hasDollar || strings.Count(text, ",")+strings.Count(text, ".") > 1) {
		text = strings.ReplaceAll(text, ",", "")
	}
	switch _, isNumber := Digits(text); {
	case !isNumber:
		return "", errors.New("is not a number; write digits, with a point before any fraction")
	case hasPercent && !isPercentage:
		return "", errors.New("is a percentage, but no type beside it says percentage; give that type, or a plain number")
	case hasDollar && isPercentage:
		return "", errors.New("is money, but would be taken as a percentage")
	}
	return text, nil
}
