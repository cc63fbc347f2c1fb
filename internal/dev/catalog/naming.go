package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// maxNameLength leaves room for the server's name, which clients put in front within 64 characters.
const maxNameLength = 50

// name is the product's prefix, the path's fixed words, and a verb. It depends on
// this route alone, so that a new operation never renames an old one.
func (r route) name(effect catalog.Effect, overlay *overlay) (string, error) {
	name, named := overlay.Names[r.String()]
	if !named {
		words, version := r.words()
		name = strings.Join(words, "_")
		namesItsAction := r.method != http.MethodDelete && slices.Contains(overlay.Verbs, words[len(words)-1])
		if !namesItsAction && !slices.Contains(words, "export") {
			name += "_" + r.verb(effect)
		}
		for _, pair := range overlay.Abbreviations {
			name = strings.Replace(name, pair[0], pair[1], 1)
		}
		if name = r.domain.Prefix() + name; r.domain == catalog.LifecycleManager && version != "v1" {
			name += "_" + version
		}
	}
	if len(name) > maxNameLength || !strings.HasPrefix(name, r.domain.Prefix()) {
		return "", fmt.Errorf("%s must start with %s and fit in %d characters; add a name to overlay.yaml", name, r.domain.Prefix(), maxNameLength)
	}
	return name, nil
}

// words returns the fixed segments after /product/version. It drops ControlMap's "clients", which all its paths have.
func (r route) words() (words []string, version string) {
	segments := strings.Split(strings.ReplaceAll(r.path, "-", "_"), "/")
	words = slices.DeleteFunc(segments[3:], func(segment string) bool {
		return isParameter(segment) || segment == "clients" && r.domain == catalog.ControlMap
	})
	return words, segments[2]
}

func (r route) verb(effect catalog.Effect) string {
	var answer catalog.Operation
	r.describeAnswer(&answer)
	switch {
	case effect == catalog.Read && answer.Records != "":
		return "list"
	case effect == catalog.Read || r.method == http.MethodGet:
		return "get"
	case effect == catalog.Delete:
		return "delete"
	case r.method == http.MethodDelete:
		return "detach"
	case r.method != http.MethodPost && !strings.HasSuffix(r.OperationID, "Attach"):
		return "update"
	case effect == catalog.Update:
		return "attach"
	default:
		return "create"
	}
}

func isParameter(segment string) bool { return strings.HasPrefix(segment, "{") }

// nameSuccessors rewrites the contract's pointers to other operations, by id or by route, as tool names.
func nameSuccessors(tools []*tool) {
	names := map[string]string{}
	for _, tool := range slices.Backward(tools) {
		if !tool.Deprecated {
			names[tool.operation.ID] = tool.Name
			names[tool.Route()] = tool.Name
		}
	}
	pointer := regexp.MustCompile(`((GET|POST|PUT|PATCH|DELETE) )?/[a-z-]+/v\d[\w/{}-]*|\b([A-Z][a-z0-9]+){2,}\b|\bApi\w+`)
	for _, tool := range tools {
		tool.operation.Notes = pointer.ReplaceAllStringFunc(tool.operation.Notes, func(text string) string {
			if name, known := names[text]; known && text != catalog.ControlMap.Title() { // the product's name is also an operation's id
				return name
			}
			if name, known := names[tool.Method+" "+text]; known && tool.Deprecated {
				return name
			}
			return text
		})
	}
}
