package protocol_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

// check is one finding of the official suite.
type check struct {
	Scenario, ID, Status, ErrorMessage string
}

func (c check) passed() bool { return c.Status == "SUCCESS" || c.Status == "INFO" }

func (c check) matches(pattern string) bool {
	scenario, _ := path.Match(pattern, c.Scenario)
	single, _ := path.Match(pattern, c.Scenario+":"+c.ID)
	return scenario || single
}

// TestConformance compares the suite's findings with docs/protocol.md. Every check that is not listed there must pass,
// and every one that is listed must still fail.
func TestConformance(t *testing.T) {
	t.Parallel()
	exempt := notApplicable(t)
	stale := slices.Clone(exempt)
	for _, era := range harness.Eras() {
		passed := map[string]int{}
		for _, c := range runSuite(t, era) {
			switch {
			case !c.passed() && !slices.ContainsFunc(exempt, c.matches):
				t.Errorf("%s, %s:%s: %s %s", era, c.Scenario, c.ID, c.Status, c.ErrorMessage)
			case !c.passed():
				t.Logf("%s, exempt %s:%s: %s %.150s", era, c.Scenario, c.ID, c.Status, c.ErrorMessage)
				stale = slices.DeleteFunc(stale, c.matches)
			case c.Status == "SUCCESS" && !slices.ContainsFunc(exempt, c.matches):
				passed[c.Scenario]++
			}
		}
		t.Logf("%s: checks passed in %d scenarios: %v", era, len(passed), passed)
		if passed["tools-list"] == 0 || passed["tools-call-simple-text"] == 0 {
			t.Errorf("%s: the suite did not get as far as the tools", era)
		}
	}
	if len(stale) > 0 {
		t.Errorf("docs/protocol.md exempts %q, but nothing there fails", stale)
	}
}

// notApplicable returns the patterns in the first column of the page's last table.
func notApplicable(t *testing.T) []string {
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "protocol.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| does not apply |")
	var patterns []string
	for row := range strings.Lines(table) {
		if cells := strings.Split(row, "|"); len(cells) > 2 {
			for _, quoted := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[1], -1) {
				patterns = append(patterns, quoted[1])
			}
		}
	}
	return patterns
}

func runSuite(t *testing.T, era harness.Era) []check {
	f := newFixture(t)
	// The suite cannot sign, and its DNS rebinding scenario is about a server that nothing else protects.
	server := harness.StartHTTP(t, f.env.With(harness.Env{"CONDUIT_S2S_SECRET": "", "MCP_ALLOW_INSECURE_DEV": "1"}))
	results := t.TempDir()
	suite := harness.Node(t, "node_modules/.bin/conformance", "server", "--url", f.startRenamer(t, server), "--requirements", string(era), "--output-dir", results)
	log, _ := suite.CombinedOutput() // it exits with 1 for the scenarios that do not apply

	files, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	if len(files) == 0 || !strings.Contains(string(log), "SUMMARY") {
		t.Fatalf("the suite did not run to its end:\n%s", log)
	}
	var all []check
	for _, file := range files {
		var checks []check
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &checks)
		}
		if err != nil {
			t.Fatal(err)
		}
		scenario := regexp.MustCompile(`^server-|-\d{4}-\d\d-\d\dT.*$`).ReplaceAllString(filepath.Base(filepath.Dir(file)), "")
		for _, c := range checks {
			c.Scenario = scenario
			all = append(all, c)
		}
	}
	return all
}
