package deploy_test

import (
	"context"
	"debug/elf"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"scalepad-mcp/test/harness"
)

const maxImageBytes = 60_000_000

// image is the Dockerfile's last stage, put together without a container engine.
type image struct {
	root  string
	bytes int64
	stage stage
}

// It is not parallel, so that TestRelease finds its compilation in the cache instead of repeating it alongside.
func TestImage(t *testing.T) {
	image := buildImage(t)
	entrypoint := decode[[]string](t, image.stage.only(t, "ENTRYPOINT"))
	_, probe, _ := strings.Cut(image.stage.only(t, "HEALTHCHECK"), "CMD ")
	healthcheck := decode[[]string](t, probe)
	port := freePort(t)
	env := harness.Env{"MCP_HTTP_PORT": port, "MCP_METRICS_ADDR": "off"}

	t.Run("is small and static", func(t *testing.T) {
		t.Logf("the image holds %d bytes", image.bytes)
		if image.bytes > maxImageBytes {
			t.Errorf("that is over %d", maxImageBytes)
		}
		binary, err := elf.Open(filepath.Join(image.root, entrypoint[0]))
		if err != nil {
			t.Fatal(err)
		}
		defer binary.Close()
		if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
			t.Error("the binary needs a dynamic loader, and the image has none")
		}
	})
	t.Run("carries the notices", func(t *testing.T) { checkNotices(t, image.root, filepath.Join(image.root, entrypoint[0])) })
	t.Run("knows its version", func(t *testing.T) {
		if got := succeed(t, image.command(t, env, entrypoint[0], "version")); !strings.Contains(got, version) {
			t.Errorf("version printed %q, want %s", got, version)
		}
	})
	t.Run("does not start without a real secret", func(t *testing.T) {
		for _, secret := range []string{"", "replace-with-a-real-secret"} {
			refuse(t, image.command(t, env.With(harness.Env{"CONDUIT_S2S_SECRET": secret}), entrypoint...), "CONDUIT_S2S_SECRET")
		}
	})
	t.Run("is healthy while it serves", func(t *testing.T) {
		env := env.With(harness.Env{"CONDUIT_S2S_SECRET": harness.Secret})
		server := image.command(t, env, entrypoint...)
		output := background(t, server)
		output.Line(t, `"listening"`)
		succeed(t, image.command(t, env, healthcheck...))
		readAsTenant(t, "http://127.0.0.1:"+port+"/mcp")

		if err := server.Process.Signal(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
		if err := server.Wait(); err != nil {
			t.Errorf("after SIGTERM: %v\n%s", err, output)
		}
		refuse(t, image.command(t, env, healthcheck...), "refused")
	})
}

func readAsTenant(t *testing.T, endpoint string) {
	t.Helper()
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scalepad_core_clients_list","arguments":{}}}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint, strings.NewReader(call))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = harness.Tenant("a-tenant")
	request.Header.Set("X-Gateway-S2S", harness.Signature())
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if _, answer := send(t, http.DefaultClient, request); !strings.Contains(answer, "total_count") {
		t.Errorf("a signed read got: %s", answer)
	}
}

// buildImage runs the first stage's own command on what .dockerignore lets in, then copies what the last stage copies.
// This machine's Go and certificates stand in for those of the base image.
func buildImage(t *testing.T) image {
	t.Helper()
	build, final := readDockerfile(t)
	equal(t, "the base of the last stage", final.only(t, "FROM"), "scratch")
	source, ignored := t.TempDir(), read(t, inRepo(t, ".dockerignore"))
	equal(t, ".dockerignore shuts out all that it does not name", strings.Contains(ignored, "\n*\n"), true)
	for line := range strings.Lines(ignored) {
		if name, allowed := strings.CutPrefix(strings.TrimSpace(line), "!"); allowed {
			succeed(t, program(t, source, "cp", "-R", inRepo(t, name), name))
		}
	}
	command := program(t, source, "sh", "-c", regexp.MustCompile(`--mount=\S+`).ReplaceAllString(build.only(t, "RUN"), ""))
	command.Env = append(command.Environ(), "TARGETOS=linux", "TARGETARCH="+runtime.GOARCH, "VERSION="+version)
	succeed(t, command)

	built := image{root: t.TempDir(), stage: final}
	for _, arguments := range final["COPY"] {
		paths := slices.DeleteFunc(strings.Fields(arguments), func(word string) bool { return strings.HasPrefix(word, "--") })
		from := strings.Replace(paths[0], build.only(t, "WORKDIR"), source, 1)
		if info, err := os.Stat(from); err == nil && info.IsDir() {
			succeed(t, program(t, source, "cp", "-R", from, filepath.Join(built.root, paths[1])))
			continue
		}
		succeed(t, program(t, source, "install", "-D", from, filepath.Join(built.root, paths[1])))
		built.bytes += int64(len(read(t, from)))
	}
	succeed(t, program(t, built.root, "chmod", "755", "."))
	return built
}

// command runs a program of the image under its environment.
// For root it also runs as the image's user, and sees the image's files alone, none of them writable.
func (i image) command(t *testing.T, env harness.Env, args ...string) *exec.Cmd {
	t.Helper()
	var user syscall.Credential
	if _, err := fmt.Sscanf(i.stage.only(t, "USER"), "%d:%d", &user.Uid, &user.Gid); err != nil || user.Uid == 0 {
		t.Fatalf("USER must be numeric and not root: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, filepath.Join(i.root, args[0]), args[1:]...)
	command.Env = imageEnv(t).With(harness.Env{"HOME": "/"}).With(env).Environ(t)
	if os.Geteuid() == 0 {
		command.Path, command.Dir = args[0], "/"
		command.SysProcAttr = &syscall.SysProcAttr{Chroot: i.root, Credential: &user}
	}
	return command
}
