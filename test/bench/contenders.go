package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const typeScriptPeer = "TypeScript peer"

// bench is one run.
type bench struct {
	options
	out      io.Writer
	root     string // the repository
	folder   string // temporary
	upstream *upstream
	ours     contender
	others   []contender
	tools    string // our tool list, which the TypeScript peer serves too
}

func (b *bench) scaled(count int) int { return max(int(float64(count)*b.scale), 1) }

func (b *bench) toolsFile() string { return filepath.Join(b.folder, "tools.json") }

// contendersOn returns the servers that speak a transport, ours first.
func (b *bench) contendersOn(transport string) []contender {
	all := append([]contender{b.ours}, b.others...)
	return slices.DeleteFunc(all, func(c contender) bool { return c.isProxy && transport != overHTTP })
}

// prepare builds the contenders.
func (b *bench) prepare() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("finding the repository: %w", err)
	}
	b.root = filepath.Dir(strings.TrimSpace(string(module)))
	if b.binary == "" {
		if b.binary, err = b.build("./cmd/scalepad-mcp", "CGO_ENABLED=0"); err != nil {
			return err
		}
	}
	proxy, err := b.build("./test/bench/proxy")
	if err != nil {
		return err
	}
	b.ours = contender{name: "scalepad-mcp", command: []string{b.binary}}
	b.others = slices.Concat(b.typeScript(), b.peers, []contender{{name: "bare proxy", command: []string{proxy}, isProxy: true}})

	return b.withOne(b.ours, overStdio, func(p *process) (err error) {
		if b.tools, err = fetch(p, request{}); err != nil {
			return err
		}
		return os.WriteFile(b.toolsFile(), []byte(b.tools), 0o600)
	})
}

func (b *bench) build(pkg string, env ...string) (string, error) {
	binary := filepath.Join(b.folder, filepath.Base(pkg))
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, pkg)
	cmd.Dir, cmd.Env = b.root, append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return binary, nil
}

// typeScript returns the TypeScript peer, or says that it cannot run here.
func (b *bench) typeScript() []contender {
	folder := filepath.Join(b.root, "test", "node")
	version, err := exec.Command("node", "--version").Output()
	if _, missing := os.Stat(filepath.Join(folder, "node_modules")); err != nil || missing != nil {
		fmt.Fprintln(b.out, "The TypeScript peer is left out: it needs Node, and `npm ci` in test/node.")
		return nil
	}
	fmt.Fprintf(b.out, "The TypeScript peer runs on Node %s.\n", strings.TrimSpace(string(version)))
	return []contender{{name: typeScriptPeer, command: []string{"node", filepath.Join(folder, "peer.ts")}}}
}
