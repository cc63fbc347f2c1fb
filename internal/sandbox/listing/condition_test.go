package listing_test

import (
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/sandbox/listing"
)

func FuzzParseCondition(f *testing.F) {
	for _, seed := range []string{"", "eq:a", `in:"a,b",c`, `eq:"a`, `"a"b`, `Hale, Ng & Co`, `C:\"x"\`, "in:a,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if condition, err := listing.ParseCondition(text, true); err == nil && len(condition.Values) == 0 {
			t.Errorf("%q was accepted without a value", text)
		}
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
		condition, err := listing.ParseCondition("in:"+quoted+",x,"+quoted, true)
		if err != nil || !slices.Equal(condition.Values, []string{text, "x", text}) {
			t.Errorf("%q came back as %q, %v", text, condition.Values, err)
		}
	})
}
