package page_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
)

// read fits the page that the cursor picks, as the executor does.
func read(limit int, where, cursor string, selected []string, fetch func(upstream string) string) (string, error) {
	view := page.View{Limit: limit, Records: where, Call: func() string { return "call" }}
	var err error
	if view.From, err = page.ParseCursor(cursor); err != nil {
		return "", err
	}
	if view.Select, err = page.Select(selected, func() []string { return []string{"client", "client.name", "id", "rare"} }); err != nil {
		return "", err
	}
	if err := view.Check(); err != nil {
		return "", err
	}
	text, err := view.Fit([]byte(fetch(view.From.Upstream)))
	return string(text), err
}

func fixed(body string) func(string) string { return func(string) string { return body } }

// inParts follows the cursor in a record's notice, and joins the parts.
func inParts(t *testing.T, limit int, where, record string, fetch func(string) string) string {
	t.Helper()
	var whole strings.Builder
	for cursor := regexp.MustCompile(`cut\.[\w-]+`).FindString(gjson.Get(record, "_omitted.how").Str); cursor != ""; {
		text, err := read(limit, where, cursor, nil, fetch)
		if err != nil || len(text) > limit || !json.Valid([]byte(text)) {
			t.Fatalf("a part of %d bytes, limit %d: %v", len(text), limit, err)
		}
		whole.WriteString(gjson.Get(text, "part").Str)
		cursor = gjson.Get(text, "next_cursor").Str
	}
	return whole.String()
}

func TestFollowingCursorsGivesEveryRecordOnce(t *testing.T) {
	envelopes := []struct {
		where, layout, at string
		paged             bool
	}{
		{"data", `{"data":[%s],"total_count":7,"next_cursor":%s}`, "", true},
		{"risks.data", `{"client":{"id":"c"},"risks":{"next_cursor":%[2]s,"data":[%[1]s]}}`, "risks.", true},
		{catalog.AnyList, `{"controls":{"data":[%s],"next_cursor":%s},"tags":[1]}`, "controls.", true},
		{"data", `{"data":[%s]%.0s}`, "", false},
		{catalog.AnyList, `[{"data":[%s]}%.0s]`, "", false},
		{"", `[%s%.0s]`, "", false},
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		envelope, limit := envelopes[seed%uint64(len(envelopes))], 2000+random.IntN(6000)
		records := make([]string, random.IntN(40))
		for i := range records {
			largest := []int{20, 20, 20, 200, 200, 600, 600, 600, 600, limit}[random.IntN(10)]
			text := strings.Repeat([]string{"x", "é", `\"`, "😀"}[random.IntN(4)], random.IntN(largest)/2)
			records[i] = fmt.Sprintf(`{"text":"%s","id":%d,"nested":{"more":"%[1]s","n":9007199254740993}}`, text, i)
		}
		size := len(records)
		if envelope.paged {
			size = 1 + random.IntN(40)
		}
		fetch := func(upstream string) string {
			start, _ := strconv.Atoi(upstream)
			end, next := min(start+size, len(records)), "null"
			if end < len(records) {
				next = strconv.Quote(strconv.Itoa(end))
			}
			return fmt.Sprintf(envelope.layout, strings.Join(records[start:end], ","), next)
		}
		var got []string
		for cursor, more := "", true; more; more = cursor != "" {
			text, err := read(limit, envelope.where, cursor, nil, fetch)
			if err != nil || len(text) > limit || !json.Valid([]byte(text)) || len(got) > len(records) {
				t.Fatalf("seed %d: %d bytes, limit %d, after %d records: %v", seed, len(text), limit, len(got), err)
			}
			list, _ := page.Find(text, catalog.AnyList)
			for _, record := range list.Records {
				if gjson.Get(record, "_omitted").Exists() {
					if id := gjson.Get(record, "id"); id.Raw != strconv.Itoa(len(got)) {
						t.Fatalf("seed %d: a shortened record lost its id: %s", seed, record)
					}
					record = inParts(t, limit, envelope.where, record, fetch)
				}
				got = append(got, record)
			}
			cursor = gjson.Get(text, envelope.at+"next_cursor").Str
		}
		if !slices.Equal(got, records) {
			t.Fatalf("seed %d: got %d records, want the %d in order", seed, len(got), len(records))
		}
	}
}

func TestOversizedAnswerSaysWhatIsMissing(t *testing.T) {
	long := strings.Repeat("a", 9000)
	for where, body := range map[string]string{
		"":     `{"initiative":{"name":"Refresh","summary":"` + long + `"},"id":"i1"}`,
		"data": `{"initiative":{"name":"Refresh","summary":"` + long + `"},"data":[1,2]}`,
	} {
		text, err := read(2000, where, "", nil, fixed(body))
		if err != nil || len(text) > 2000 || gjson.Get(text, "initiative.name").Str != "Refresh" ||
			gjson.Get(text, `_omitted.field_bytes.initiative\.summary`).Int() != 9002 {
			t.Fatalf("%s (%v)", text, err)
		}
		if inParts(t, 2000, where, text, fixed(body)) != body {
			t.Error("the parts are not the answer")
		}
	}
}

func TestCursorRefusals(t *testing.T) {
	record := `{"text":"` + strings.Repeat("a", 900) + `"}`
	body := `{"data":[` + strings.Repeat(record+",", 5) + `{"id":1}]}`
	first, _ := read(2000, "data", "", nil, fixed(body))
	cursor := gjson.Get(first, "next_cursor").Str

	if _, err := read(2000, "data", cursor, nil, fixed(strings.Replace(body, record+",", "", 1))); fault.KindOf(err) != fault.Incomplete {
		t.Errorf("a changed page: %v", err)
	}
	for _, damaged := range []string{cursor[:len(cursor)-2], cursor + "AA", "cut.", "cut.!"} {
		if _, err := read(2000, "data", damaged, nil, fixed(body)); fault.KindOf(err) != fault.InvalidArguments {
			t.Errorf("%s: %v", damaged, err)
		}
	}
	from, _ := page.ParseCursor(cursor)
	if err := (page.View{From: from, Call: func() string { return "another" }}).Check(); fault.KindOf(err) != fault.InvalidArguments {
		t.Errorf("another call's cursor: %v", err)
	}
}

func TestSelect(t *testing.T) {
	const body = `{"data":[{"id":9007199254740993,"client":{"id":"c","name":"A<"},"disks":[{"gb":1.50,"x":1}],"extra":1},{"id":2,"client":null}],"next_cursor":"n"}`
	for selected, want := range map[string]string{
		"id,client.name":     `{"data":[{"id":9007199254740993,"client":{"name":"A<"}},{"id":2,"client":null}],"next_cursor":"n"}`,
		"Client_Name":        `{"data":[{"client":{"name":"A<"}},{"client":null}],"next_cursor":"n"}`,
		"client.name,client": `{"data":[{"client":{"id":"c","name":"A<"}},{"client":null}],"next_cursor":"n"}`,
		"disks[].gb, extra":  `{"data":[{"disks":[{"gb":1.50}],"extra":1},{}],"next_cursor":"n"}`,
		"rare":               `{"data":[{},{}],"next_cursor":"n"}`,
		"extro":              `select: no record has the field "extro"; did you mean extra?`,
		"a..b":               `select: "a..b" is not a field; write names joined by dots, such as "client.name".`,

		strings.Repeat("id,", page.MaxSelected+1): "select names 201 fields; the limit is 200.",
	} {
		got, err := read(2000, "data", "", []string{selected}, fixed(body))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%.40s\n got %s\nwant %s", selected, got, want)
		}
	}
}

func FuzzFit(f *testing.F) {
	long := `{"data":[{"id":"` + strings.Repeat("a", 2500) + `"},{"b":[{"c":1}]},7],"next_cursor":"n"}`
	first, _ := read(2000, "data", "", nil, fixed(long))
	f.Add(long, gjson.Get(first, "next_cursor").Str, "")
	f.Add(long, "", "b.c")
	f.Add(`{"x":{"data":null},"next_cursor":1}`, "cut.AAAA", "id")
	f.Fuzz(func(t *testing.T, body, cursor, selected string) {
		var compact json.RawMessage
		if json.Unmarshal([]byte(body), &compact) != nil || body != strings.ToValidUTF8(gjson.Get(body, "@ugly").Raw, "") {
			return
		}
		if text, err := read(2000, catalog.AnyList, cursor, []string{selected}, fixed(body)); err == nil && (len(text) > 2000 || !json.Valid([]byte(text))) {
			t.Errorf("%d bytes: %s", len(text), text)
		}
	})
}

func TestFindTakesNoOtherArrayForTheRecords(t *testing.T) {
	for _, test := range []struct{ where, body, want string }{
		{"data", `{"errors":[{"code":"X"}]}`, "no list"},
		{"*", `{"errors":[{"code":"X"}]}`, "no list"},
		{"*", `{"client":{"id":1},"errors":[]}`, "no list"},
		{"*", `{"controls":[1],"errors":[]}`, "1"},
		{"risks.data", `{"summary":{"count":4},"warnings":[]}`, "no list"},
		{"risks.data", `{"client":{},"risks":[1,2]}`, "1 2"},
		{"data", `{"items":[1],"next_cursor":"n"}`, "1 n"},
		{"*", `{"controls":[1]}`, "1"},
		{"risks.data", `{"risks":{"data":[1],"next_cursor":null},"next_cursor":"n"}`, "1 n"},
	} {
		got := "no list"
		if list, found := page.Find(test.body, test.where); found {
			got = strings.TrimSpace(strings.Join(list.Records, " ") + " " + list.Next)
		}
		if got != test.want {
			t.Errorf("%s in %s: got %s, want %s", test.where, test.body, got, test.want)
		}
	}
}

func TestAFailureWithStatus200IsNoRecord(t *testing.T) {
	withID, wrapped := []string{"id", "name"}, []string{"ticket", "ticket.id"}
	for _, test := range []struct {
		body   string
		fields []string
		lacks  bool
	}{
		{"", withID, true},
		{"null", wrapped, true},
		{"{}", withID, true},
		{`{"message":"Internal error"}`, withID, true},
		{`{"data":null,"errors":[{"code":"X"}]}`, wrapped, true},
		{`{"errors":[{"code":"X"}]}`, nil, true},
		{"", nil, false},
		{"{}", wrapped, false},
		{`{"name":"a"}`, withID, false},
		{`{"data":{"id":1}}`, withID, false},
		{`{"id":1,"errors":[{"code":"X"}]}`, withID, false},
	} {
		if got := page.LacksRecord(test.body, test.fields); got != test.lacks {
			t.Errorf("%q with the fields %v: got %v", test.body, test.fields, got)
		}
	}
}
