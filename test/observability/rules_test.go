package observability_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(harness.Root(t), path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func promtool(t *testing.T, stdin string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), harness.Need(t, "promtool"), args...)
	command.Dir, command.Stdin = filepath.Join(harness.Root(t), "deploy", "prometheus"), strings.NewReader(stdin)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %v: %v\n%s", args, err, output)
	}
}

func TestRulesPassPromtool(t *testing.T) {
	t.Parallel()
	promtool(t, "", "check", "rules", "--lint-fatal", "rules.yaml")
	promtool(t, "", "test", "rules", "rules_test.yaml")
}

func TestEveryAlertHasATestAndARunbookEntry(t *testing.T) {
	t.Parallel()
	rules, tests, runbook := read(t, "deploy/prometheus/rules.yaml"), read(t, "deploy/prometheus/rules_test.yaml")+read(t, "test/observability/incidents_test.go"), read(t, "docs/runbook.md")
	alerts := regexp.MustCompile(`(?s)- alert: (\w+).*?runbook_url: (\S+)`).FindAllStringSubmatch(rules, -1)
	if entries := strings.Count(runbook, "\n## "); len(alerts) == 0 || len(alerts) != entries {
		t.Errorf("there are %d alerts and %d runbook entries", len(alerts), entries)
	}
	for _, alert := range alerts {
		name, link := alert[1], alert[2]
		if link != "docs/runbook.md#"+strings.ToLower(name) || !strings.Contains(runbook, "\n## "+name+"\n") {
			t.Errorf("%s links to %s, which is not its entry", name, link)
		}
		if !strings.Contains(tests, `alertname="`+name+`"`) {
			t.Errorf("no test shows %s firing", name)
		}
	}
}
