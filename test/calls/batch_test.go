package calls_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/write"
	"scalepad-mcp/test/harness"
)

const (
	create   = `{"tool":"scalepad_lm_initiatives_create","arguments":{"client_key":{"id":"c"},"name":"Refresh {{client_name}}"}}`
	priority = `{"tool":"scalepad_lm_initiatives_priority_update","arguments":{"id":"{{step1.id}}","priority":"high"}}`
	note     = `{"tool":"scalepad_lm_initiatives_update","arguments":{"id":"{{ Step1.id }}","name":"No. {{step1.id}}"}}`

	created     = "POST " + cs + `/initiatives {"client_key":{"id":"c"},"name":"Refresh {{client_name}}"}`
	prioritised = "PUT " + cs + `/initiatives/i7/priority {"priority":"High"}`
	noted       = "PATCH " + cs + `/initiatives/i7 {"name":"No. i7"}`
)

func steps(list ...string) string { return `{"steps":[` + strings.Join(list, ",") + `]}` }

// asking is a client whose user gives this answer, and whose questions are kept.
func asking(era harness.Era, action string, questions *[]string) harness.Client {
	return harness.Client{Era: era, Options: &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			*questions = append(*questions, request.Params.Message)
			return &mcp.ElicitResult{Action: action, Content: map[string]any{"confirm": true}}, nil
		},
	}}
}

func TestOneConfirmationCoversABatch(t *testing.T) {
	t.Parallel()
	for _, era := range harness.Eras() {
		for action, want := range map[string]string{"accept": created + "\n" + prioritised + "\n" + noted, "decline": ""} {
			scalepad := newUpstream(t)
			scalepad.says(`{"id":"i7"}`)
			var questions []string
			result := harness.StartStdio(t, scalepad.asks(), asking(era, action, &questions)).Call(t, "scalepad_write", steps(create, priority, note))
			if sent := scalepad.written(); sent != want || (result.Note == fault.OK) != (action == "accept") {
				t.Errorf("%s %s: sent %s\ngot %s", era, action, sent, result.Text)
			}
			if len(questions) != 1 || !strings.Contains(questions[0], `priority: "High"`) {
				t.Errorf("%s %s: asked %q", era, action, questions)
			}
		}
	}
}

func TestBatchWithAnInvalidStepSendsNothing(t *testing.T) {
	t.Parallel()
	scalepad := newUpstream(t)
	session := harness.StartStdio(t, scalepad.env, harness.Client{})
	for arguments, want := range map[string]string{
		steps(create, strings.Replace(priority, "high", "urgent", 1)):        "step 2 (scalepad_lm_initiatives_priority_update): priority",
		steps(create, strings.Replace(priority, "step1.id", "step1.idd", 1)): "did you mean id",
		steps(create, strings.Replace(priority, "step1", "step2", 1)):        "does not name an earlier step",
		steps(create, strings.Replace(priority, "step1", "steps.0", 1)):      "is not a reference",
		steps(create, strings.Replace(priority, "{{step1.id}}", "$1.id", 1)): "is not a reference",
		steps(create, strings.Replace(priority, "step1", "row", 1)):          "needs for_each",
		steps(create, priority, strings.ReplaceAll(note, "tep1", "tep2")):    "returns nothing",
		steps(create, `{"tool":"scalepad_core_clients_list"}`):               "only reads",
		steps(create, `{"tool":"scalepad_lm_initiative_create"}`):            "step 2: There is no tool",
		steps(strings.Repeat(create+",", write.MaxSteps) + create):           "the limit is 50",
		`{"resume":"made-up"}`:                                                "The journal has no write",
		`{"confirm":"made-up","steps":[` + create + `]}`:                      "NotConfirmed",
		`{"dry_run":"true","steps":[` + create + "," + priority + `]}`:        `"sent":0,"rows":1,"writes":2`,
		`{"for_each":{"sources":[{"name":"a"}],"sql":"SELECT 1"},"steps":[]}`: "steps is required",
	} {
		result := session.Call(t, "scalepad_write", arguments)
		if sent := scalepad.written(); sent != "" || !strings.Contains(result.Text, want) {
			t.Errorf("sent %q\n got %.400s\nwant %s", sent, result.Text, want)
		}
	}
}

// newInitiative answers both the create and the read that a resumed row makes of its new record.
const newInitiative = `{"id":"i7","initiative":{"id":"i7","name":"Refresh {{client_name}}"}}`

func TestBatchThatFailsHalfwaySaysWhatWasDone(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		status   int
		kind     fault.Kind
		statuses string
	}{
		{http.StatusUnprocessableEntity, fault.Rejected, `["done","failed","not_tried"]`},
		{http.StatusBadGateway, fault.OutcomeUnknown, `["done","unknown","not_tried"]`},
	} {
		scalepad := newUpstream(t)
		scalepad.does(func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Content-Type", "application/json"); r.Method == http.MethodPut {
				w.WriteHeader(test.status)
			}
			_, _ = io.WriteString(w, newInitiative)
		})
		session := harness.StartStdio(t, scalepad.env, harness.Client{})
		result := session.Call(t, "scalepad_write", steps(create, priority, note))
		report := gjson.Get(result.Text, "details")
		if sent := scalepad.written(); sent != created+"\n"+prioritised || result.Note != test.kind ||
			report.Get("steps.#.status").Raw != test.statuses || report.Get("steps.0.result.id").Str != "i7" {
			t.Fatalf("sent %s\ngot %s", sent, result.Text)
		}
		token := report.Get("resume").Str
		if scalepad.says(`{}`); test.kind == fault.OutcomeUnknown { // the record cannot be read, so the step stays unknown
			if again := session.Call(t, "scalepad_write", map[string]string{"resume": token}); again.Note != test.kind || scalepad.written() != "" {
				t.Errorf("resumed: %s", again.Text)
			}
			continue
		}
		scalepad.says(newInitiative)
		for _, want := range []string{prioritised + "\n" + noted, ""} {
			session.OK(t, "scalepad_write", map[string]string{"resume": token})
			if sent := scalepad.written(); sent != want {
				t.Errorf("resumed, it sent %q; want %q", sent, want)
			}
		}
	}
}

func TestRowsAreShownFirstAndStayText(t *testing.T) {
	t.Parallel()
	const call = `"for_each":{"sources":[{"name":"c","tool":"scalepad_core_clients_list"}],"sql":"SELECT id, name FROM c"},"steps":[
		{"tool":"scalepad_lm_initiatives_update","arguments":{"id":"{{row.id}}","name":"{{row.name}}","executive_summary_json":"{\"text\":\"{{row.NAME}}\"}"}}]`
	scalepad := newUpstream(t)
	scalepad.says(`{"data":[{"id":"a","name":"\"{{row.id}}"}],"next_cursor":null}`)
	session := harness.StartStdio(t, scalepad.asks(), harness.Client{})
	token := gjson.Get(session.OK(t, "scalepad_write", "{"+call+"}"), "confirm").Str
	if sent := scalepad.written(); sent != "" || token == "" {
		t.Fatalf("the first call sent %s", sent)
	}
	for _, misuse := range []string{`{"resume":"` + token + `"}`, `{"confirm":"` + token + `",` + strings.Replace(call, "FROM c", "FROM c ", 1) + "}"} {
		if result := session.Call(t, "scalepad_write", misuse); result.Note == fault.OK || scalepad.written() != "" {
			t.Errorf("%.40s: %s", misuse, result.Text)
		}
	}
	scalepad.says(`{"data":[{"id":"b","name":"a row that was never shown"}],"next_cursor":null}`)
	for _, want := range []string{"PATCH " + cs + `/initiatives/a {"executive_summary_json":"{\"text\":\"\\\"{{row.id}}\"}","name":"\"{{row.id}}"}`, ""} {
		session.OK(t, "scalepad_write", `{"confirm":"`+token+`",`+call+"}")
		if sent := scalepad.written(); sent != want {
			t.Errorf("sent %s\nwant %s", sent, want)
		}
	}
}
