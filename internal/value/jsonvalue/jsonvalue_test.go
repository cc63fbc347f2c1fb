package jsonvalue_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"scalepad-mcp/internal/value/jsonvalue"
)

func TestDecodeRefuses(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	named := func(length int) string { return `{"` + strings.Repeat("a", length) + `":1}` }
	wide := func(names int) string {
		object := map[int]bool{}
		for name := range names {
			object[name] = true
		}
		return string(jsonvalue.Encode(object))
	}
	for _, text := range []string{nested(jsonvalue.MaxDepth), named(jsonvalue.MaxNameBytes), wide(jsonvalue.MaxNames)} {
		if _, err := jsonvalue.Decode([]byte(text)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
	}
	for _, text := range []string{``, `{"a":1,"a":2}`, `{} {}`, `{"a":`, `[1,`, nested(jsonvalue.MaxDepth + 1), named(jsonvalue.MaxNameBytes + 1), wide(jsonvalue.MaxNames + 1)} {
		if value, err := jsonvalue.Decode([]byte(text)); err == nil {
			t.Errorf("%q was read as %v", text, value)
		}
	}
}

func FuzzDecodeAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{"a":[1.0,-2e400,null,true],"<":"\u00e9\ud83d\ude00"}`, `9007199254740993`, ` [ ] `, `[}`, `{"a":]`, `]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := jsonvalue.Decode(text)
		if err != nil {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !json.Valid(text) || !reflect.DeepEqual(got, want) {
			t.Errorf("%q was read as %#v, want %#v (%v)", text, got, want, err)
		}
		if again, err := jsonvalue.Decode(jsonvalue.Encode(got)); err != nil || !reflect.DeepEqual(again, got) {
			t.Errorf("%q came back as %#v (%v)", text, again, err)
		}
	})
}
