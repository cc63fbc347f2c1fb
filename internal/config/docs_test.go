package config_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sethvargo/go-envconfig"

	"scalepad-mcp/internal/config"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual := readFile(t, "../../docs/settings.md")
	_, err := config.Load(t.Context(), envconfig.LookuperFunc(func(name string) (string, bool) {
		if !strings.HasSuffix(name, "_FILE") && !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/settings.md lacks %s", name)
		}
		return "", false
	}))
	if err != nil {
		t.Fatal(err)
	}
}

func TestExampleFileLacksOnlyTheSecret(t *testing.T) {
	settings := env{}
	for _, line := range regexp.MustCompile(`(?m)^#?([A-Z0-9_]+)=(.*)$`).FindAllStringSubmatch(readFile(t, "../../.env.example"), -1) {
		settings[line[1]] = line[2]
	}
	if got := faults(t, settings); !strings.HasPrefix(got, "CONDUIT_S2S_SECRET: HTTP needs") || strings.Contains(got, "\n") {
		t.Error(got)
	}
}
