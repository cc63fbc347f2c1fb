package contract_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// leaves is the values of a call or of a request, by dotted name, such as
// "filter.client.id" or "items.name". An array's values share a name.
type leaves map[string][]string

func leavesOf(arguments map[string]any) leaves {
	found := leaves{}
	found.add("", arguments)
	return found
}

func (l leaves) add(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			l.add(strings.TrimPrefix(name+"."+key, "."), inner)
		}
	case []any:
		if len(value) == 0 {
			l.add(name, "[]")
		}
		for _, item := range value {
			l.add(name, item)
		}
	default:
		l[name] = append(l[name], fmt.Sprint(value))
	}
}

var arrayIndex = regexp.MustCompile(`\[\d+\]$`)

// dotted spells a parameter's name as leaves do.
func dotted(name string) string {
	return strings.NewReplacer("[", ".", "]", "").Replace(arrayIndex.ReplaceAllString(name, ""))
}

// leaves returns all that the request carries in its path, query and body.
func (r *received) leaves() (leaves, error) {
	found := leaves{}
	for name, escaped := range r.pathValues {
		value, err := url.PathUnescape(escaped)
		if err != nil {
			return nil, err
		}
		found.add(strings.ReplaceAll(name, "-", "_"), value)
	}
	for name, values := range r.URL.Query() {
		found[dotted(name)] = append(found[dotted(name)], values...)
	}
	if len(r.body) == 0 {
		return found, nil
	}
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["boundary"] != "" {
		return found, found.addForm(multipart.NewReader(bytes.NewReader(r.body), parameters["boundary"]))
	}
	var body any
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.UseNumber()
	err := decoder.Decode(&body)
	if _, isArray := body.([]any); isArray {
		body = map[string]any{"items": body}
	}
	found.add("", body)
	return found, err
}

func (l leaves) addForm(form *multipart.Reader) error {
	for {
		part, err := form.NextRawPart()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return err
		}
		if part.FileName() == "" {
			l.add(part.FormName(), string(content))
		} else {
			l.add(part.FormName(), base64.StdEncoding.EncodeToString(content))
			l.add("file_name", part.FileName())
		}
	}
}

// quoted writes a filter's value as ScalePad reads it.
func quoted(value string) string {
	if strings.ContainsAny(value, " ,") {
		return `"` + value + `"`
	}
	return value
}

// carries checks that the request has each given value under its own name, and nothing else.
func (l leaves) carries(given leaves) error {
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// A filter's plain value gains quotes and, where the contract has them, an operator; validate checks which.
		same := func(sent, value string) bool {
			return sent == value || strings.HasPrefix(name, "filter.") && strings.TrimPrefix(sent, "eq:") == quoted(value)
		}
		if name != "select" && !slices.EqualFunc(l[name], given[name], same) { // select is the server's own
			faults = append(faults, fmt.Errorf("%s was given as %q and sent as %q", name, given[name], l[name]))
		}
	}
	for name, values := range l {
		// ControlMap's evidence search returns no rows without fetch_items, and its health list no health without fields.
		added := name == "fetch_items" || name == "fields" && values[0] == "compliance_score,risk_score,frameworks,work_progress"
		added = added || name == "assigned_user_ids" && values[0] == "[]" // a new task must have the list
		if given[name] == nil && !added {
			faults = append(faults, fmt.Errorf("%s was not given, but sent as %q", name, values))
		}
	}
	return errors.Join(faults...)
}
