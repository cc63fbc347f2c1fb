package deploy_test

import (
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

// stage is one stage of the Dockerfile: the arguments of its instructions, by instruction.
type stage map[string][]string

func readDockerfile(t *testing.T) (build, final stage) {
	t.Helper()
	var stages []stage
	for line := range strings.Lines(strings.ReplaceAll(read(t, inRepo(t, "Dockerfile")), "\\\n", " ")) {
		instruction, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		if instruction == "FROM" {
			stages = append(stages, stage{})
		}
		if instruction != "" && instruction != "#" {
			current := stages[len(stages)-1]
			current[instruction] = append(current[instruction], arguments)
		}
	}
	if len(stages) != 2 {
		t.Fatalf("the Dockerfile has %d stages, and these tests know two", len(stages))
	}
	return stages[0], stages[1]
}

// only returns the arguments of an instruction that stands once.
func (s stage) only(t *testing.T, instruction string) string {
	t.Helper()
	if len(s[instruction]) != 1 {
		t.Fatalf("want one %s, got %q", instruction, s[instruction])
	}
	return s[instruction][0]
}

// imageEnv returns the variables that the image sets.
func imageEnv(t *testing.T) harness.Env {
	t.Helper()
	_, final := readDockerfile(t)
	env := harness.Env{}
	for setting := range strings.FieldsSeq(final.only(t, "ENV")) {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	return env
}
