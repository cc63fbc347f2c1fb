// Package docs_test checks that the manual's links lead somewhere, and that its examples run.
package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/test/harness"
)

// codeBlock matches a fenced block, and captures its language and its text.
var codeBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func prose(t *testing.T, path string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(read(t, path), "")
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(page string) []string {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

func pages(t *testing.T, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(harness.Root(t), folder, "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages in %s: %v", folder, err)
	}
	return paths
}

func TestRelativeLinksResolve(t *testing.T) {
	t.Parallel()
	links := regexp.MustCompile(`\]\(([^):]+)\)`) // an address with a scheme has a colon
	checked := 0
	for _, page := range slices.Concat(pages(t, "."), pages(t, "docs")) {
		for _, link := range links.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			checked++
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
			} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, link[1])
			}
		}
	}
	if checked == 0 {
		t.Error("no link was found")
	}
}

func TestTheReadmeLinksEveryPage(t *testing.T) {
	t.Parallel()
	readme := prose(t, filepath.Join(harness.Root(t), "README.md"))
	for _, page := range pages(t, "docs") {
		if link := "(docs/" + filepath.Base(page) + ")"; !strings.Contains(readme, link) {
			t.Errorf("README.md lacks the link %s", link)
		}
	}
}
