package schema_test

import (
	"bytes"
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/richtext"
)

const form = `{"type":"object","required":["id"],"properties":{
	"id":{"type":"string","format":"id"},
	"version":{"type":"string"},
	"page_size":{"type":"integer","minimum":1,"maximum":200},
	"big":{"type":"integer"},
	"cost":{"type":"number"},
	"done":{"type":"boolean"},
	"note":{"type":"string","nullable":true,"maxLength":5},
	"status":{"type":"string","enum":["InProgress","annual"],"synonyms":{"yearly":"annual"}},
	"day":{"type":"string","format":"date"},
	"at":{"type":"string","format":"date-time"},
	"starts":{"type":"string","format":"day"},
	"due":{"type":"string","format":"moment"},
	"uuid":{"type":"string","format":"uuid"},
	"fields":{"type":"string","format":"list"},
	"body":{"type":"string","format":"rich-text"},
	"tags":{"type":"array","maxItems":2,"items":{"type":"string"}},
	"users":{"type":"array","items":{"type":"object","properties":{"id":{"type":"string"},"email":{"type":"string"}}}},
	"client":{"type":"object","properties":{"id":{"type":"string"},"name":{"type":"string"}}},
	"free":{},
	"period":{"anyOf":[
		{"type":"object","required":["type"],"properties":{"type":{"type":"string","enum":["Year"]}}},
		{"type":"object","required":["type","half"],"properties":{"type":{"type":"string","enum":["Half"]},"half":{"type":"integer"}}}]},
	"tree":{"$anchor":"node","type":"object","properties":{"open":{"type":"boolean"},"children":{"type":"array","items":{"$ref":"#node"}}}}
}}`

func load(t testing.TB) *schema.Schema {
	t.Helper()
	s := new(schema.Schema)
	if err := json.Unmarshal([]byte(form), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func conform(t *testing.T, fields string, purpose schema.Purpose) (string, error) {
	t.Helper()
	if !strings.Contains(fields, `"id":`) || strings.HasPrefix(fields, `"users"`) {
		fields = `"id":"x",` + fields
	}
	value, err := jsonvalue.Decode([]byte("{" + fields + "}"))
	if err != nil {
		t.Fatal(err)
	}
	coerced, err := load(t).ConformObject(value.(map[string]any), purpose)
	if coerced["id"] == "x" {
		delete(coerced, "id")
	}
	text := string(jsonvalue.Encode(coerced))
	return text[1 : len(text)-1], err
}

func TestCoerces(t *testing.T) {
	for _, test := range []struct {
		purpose     schema.Purpose
		given, want string
	}{
		{given: `"page_size":"10"`, want: `"page_size":10`},
		{given: `"page_size":" 1e2 "`, want: `"page_size":100`},
		{given: `"pageSize":10.0`, want: `"page_size":10`},
		{given: `"page_size":"010"`, want: `"page_size":10`},
		{given: `"big":"9007199254740993"`, want: `"big":9007199254740993`},
		{given: `"cost":"-.50"`, want: `"cost":-0.5`},
		{given: `"id":4812345`, want: `"id":"4812345"`},
		{given: `"id":4.812345e6`, want: `"id":"4812345"`},
		{given: `"id":4812345.0`, want: `"id":"4812345"`},
		{given: `"id":" 007\r\n"`, want: `"id":"007"`},
		{given: `"version":16.0`, want: `"version":"16.0"`},
		{given: `"done":"false"`, want: `"done":false`},
		{given: `"done":"True"`, want: `"done":true`},
		{given: `"status":"in progress"`, want: `"status":"InProgress"`},
		{given: `"status":"Yearly"`, want: `"status":"annual"`},
		{given: `"day":"1 march 2027"`, want: `"day":"2027-03-01"`},
		{given: `"day":"25/12/2027"`, want: `"day":"2027-12-25"`},
		{given: `"day":"2027-03-01T23:00:00-05:00"`, want: `"day":"2027-03-01"`},
		{given: `"at":"2027/3/1"`, want: `"at":"2027-03-01T00:00:00Z"`},
		{given: `"at":"2027-03-01 09:30"`, want: `"at":"2027-03-01T09:30:00Z"`},
		{given: `"at":"2027-03-01t09:30:00.25z"`, want: `"at":"2027-03-01T09:30:00.25Z"`},
		{given: `"at":"2027-03-01 09:30:00 -0500"`, want: `"at":"2027-03-01T09:30:00-05:00"`},
		{given: `"starts":"2027-03-01T00:00:00+11:00"`, want: `"starts":"2027-03-01T00:00:00Z"`},
		{given: `"starts":"2027-03-01T23:59:59-08:00"`, want: `"starts":"2027-03-01T00:00:00Z"`},
		{given: `"due":"25/12/2027 2:30 PM"`, want: `"due":"2027-12-25T14:30:00Z"`},
		{given: `"due":"Mar 1, 2027"`, want: `"due":"2027-03-01"`},
		{given: `"uuid":"3F2504E0-4F89-41D3-9A0C-0305E82C3301"`, want: `"uuid":"3f2504e0-4f89-41d3-9a0c-0305e82c3301"`},
		{given: `"fields":["a","b"]`, want: `"fields":"a,b"`},
		{given: `"fields":"[\"a\", \"b\"]"`, want: `"fields":"a,b"`},
		{given: `"fields":"a, b,"`, want: `"fields":"a,b"`},
		{given: `"body":{"type":"doc"}`, want: `"body":"{\"type\":\"doc\"}"`},
		{given: `"body":"a\r\n"`, want: `"body":"{\"content\":[{\"content\":[{\"text\":\"a\",\"type\":\"text\"}],\"type\":\"paragraph\"}],\"type\":\"doc\"}"`},
		{given: `"tags":"a"`, want: `"tags":["a"]`},
		{given: `"tags":"[\"a\",2]"`, want: `"tags":["a","2"]`},
		{given: `"users":["u1","a@example.com"]`, want: `"users":[{"id":"u1"},{"email":"a@example.com"}]`},
		{given: `"client":"{\"name\":\"Acme\"}"`, want: `"client":{"name":"Acme"}`},
		{given: `"client":"c7"`, want: `"client":{"id":"c7"}`},
		{given: `"client":"Studio 54"`, want: `"client":{"name":"Studio 54"}`},
		{given: `"free":"{\"a\":1}"`, want: `"free":{"a":1}`},
		{given: `"period":{"type":"half","half":"2"}`, want: `"period":{"half":2,"type":"Half"}`},
		{given: `"tree":{"children":[{"children":[{"open":"false"}]}]}`, want: `"tree":{"children":[{"children":[{"open":false}]}]}`},
		{given: `"page_size":0,"note":null,"status":"","tags":[],"client":{},"version":" "`, want: ``},
		{purpose: schema.Creating, given: `"version":"","done":null,"tags":[]`, want: `"tags":[]`},
		{purpose: schema.Editing, given: `"note":null,"version":"","tags":[],"status":"","done":null`, want: `"note":null,"tags":[],"version":""`},
	} {
		if got, err := conform(t, test.given, test.purpose); err != nil || got != test.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", test.given, got, err, test.want)
		}
	}
}

func TestRefuses(t *testing.T) {
	for _, test := range []struct {
		purpose     schema.Purpose
		given, want string
	}{
		{given: `"id":null`, want: "id may not be null"},
		{given: `"page_sise":1`, want: `Unknown argument "page_sise"; did you mean page_size?`},
		{given: `"page_size":1,"pageSize":2`, want: "given twice"},
		{given: `"page_size":201`, want: "above the maximum of 200"},
		{given: `"page_size":1.5`, want: "not a whole number"},
		{given: `"cost":"1,234"`, want: "not a number"},
		{given: `"cost":"0x10"`, want: "not a number"},
		{given: `"cost":1e999999999`, want: "not a number"},
		{given: `"done":"maybe"`, want: "neither true nor false"},
		{given: `"done":-1`, want: "neither true nor false"},
		{given: `"status":"InProgres"`, want: "InProgress"},
		{given: `"day":"03/04/2027"`, want: "day/month or month/day; write it as YYYY-MM-DD"},
		{given: `"due":"03.04.2027"`, want: "day/month or month/day"},
		{given: `"due":"03/04/2027 09:30"`, want: "day/month or month/day"},
		{given: `"due":"3/4/27"`, want: "day/month or month/day"},
		{given: `"day":"2027-02-30"`, want: "not a date"},
		{given: `"note":"too long"`, want: "the limit is 5"},
		{given: `"tags":["a","b","c"]`, want: "the limit is 2"},
		{given: `"tags":"[\"a\","`, want: "broken JSON"},
		{given: `"body":"{\"type\":"`, want: "broken JSON"},
		{given: `"body":"a` + strings.Repeat(`\n`, richtext.MaxLines+1) + `"`, want: "more lines than the limit"},
		{given: `"client":["Acme"]`, want: "its fields are id, name"},
		{given: `"client":{"nam":"a"}`, want: `Unknown field "nam" in client`},
		{given: `"period":{"type":"Half"}`, want: "period.half is required"},
		{given: `"period":{"type":"Week"}`, want: "type Year; type Half needs half"},
		{purpose: schema.Editing, given: `"page_size":0`, want: "below the minimum"},
	} {
		if got, err := conform(t, test.given, test.purpose); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s\n got %s (%v)\nwant an error with %q", test.given, got, err, test.want)
		}
	}
}

// What Conform returns must pass an independent validator, and a second pass must find nothing to refuse.
func FuzzConform(f *testing.F) {
	for _, seed := range []string{
		`{"id":1e3,"page_size":"10","at":"1 Mar 2027","tags":"[1]"}`, `{"id":"a","period":"{\"type\":\"year\"}","cost":"+1.e2"}`,
		`{"id":"a","tree":{"children":{"open":1}},"body":"{ \"a\":1}","users":7}`, `{"id":"a","big":1e64}`,
		`{"id":"a","day":"25/12/2027","starts":"2027-03-01 9:30 +11","uuid":"3F2504E04F8941D39A0C0305E82C3301","done":"no","note":null}`,
	} {
		f.Add(seed)
	}
	s, compiler := load(f), jsonschema.NewCompiler()
	compiler.AssertFormat()
	standard, _ := jsonvalue.Decode([]byte(strings.Replace(form, `"string","nullable":true`, `["string","null"]`, 1)))
	if err := compiler.AddResource("urn:form", standard); err != nil {
		f.Fatal(err)
	}
	validator := compiler.MustCompile("urn:form")
	f.Fuzz(func(t *testing.T, text string) {
		value, err := jsonvalue.Decode([]byte(text))
		if err != nil {
			return
		}
		coerced, err := s.Conform("", value, schema.Editing)
		if err != nil {
			return
		}
		sent := jsonvalue.Encode(coerced)
		received, _ := jsonschema.UnmarshalJSON(bytes.NewReader(sent))
		if err := validator.Validate(received); err != nil {
			t.Errorf("%s became %s, which is not valid: %v", text, sent, err)
		}
		if _, err := s.Conform("", coerced, schema.Editing); err != nil {
			t.Errorf("%s became %s, which is refused: %v", text, sent, err)
		}
	})
}

func FuzzDigitsKeepsTheValueInOneSpelling(f *testing.F) {
	for _, seed := range []string{"10", "010", "-0", "+1.e2", "-.50", "9007199254740993", "1e-7", "1e64", "0x10", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		digits, ok := schema.Digits(text)
		if !ok {
			return
		}
		want, _, err := big.ParseFloat(text, 10, 512, big.ToNearestEven)
		got, _, _ := big.ParseFloat(digits, 10, 512, big.ToNearestEven)
		if err != nil || !json.Valid([]byte(digits)) || strings.ContainsAny(digits, "eE") || got.Cmp(want) != 0 {
			t.Errorf("%q became %q (%v)", text, digits, err)
		}
		if again, ok := schema.Digits(digits); !ok || again != digits {
			t.Errorf("%q became %q, and then %q", text, digits, again)
		}
	})
}
