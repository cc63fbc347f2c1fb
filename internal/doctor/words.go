package doctor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/names"
	"scalepad-mcp/internal/value/spelling"
)

// maxShown is how many fields or values one line of the report names.
const maxShown = 6

// vocabulary decides which of ScalePad's texts the report may show. Only a new field's name or a new
// status can be shown at all, and only if it looks like one of the API's words and like none of the account's names.
type vocabulary struct {
	word, label, naming *regexp.Regexp
	ours                map[string]bool // the words of the contract and of the tables

	mutex     sync.Mutex
	names     map[string]bool // whole, without case, spaces or punctuation
	nameWords map[string]bool
}

func newVocabulary(tools *catalog.Catalog) *vocabulary {
	v := &vocabulary{
		word:   regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`),
		label:  regexp.MustCompile(`^[A-Za-z][A-Za-z_ -]{0,39}$`),
		naming: regexp.MustCompile(`(name|label|title|email|organization|domain|serial_number|(^|_)id)$`),
		ours:   map[string]bool{}, names: map[string]bool{}, nameWords: map[string]bool{},
	}
	var texts []string
	for _, tool := range tools.Tools() {
		if tool.Effect == catalog.Read {
			for _, field := range tool.Operation().Fields {
				texts = append(append(texts, field.Path), field.Enum...)
			}
		}
	}
	for _, table := range tables.All() {
		for _, column := range table.Columns {
			texts = append(texts, column.Values...)
		}
	}
	for _, word := range v.wordsOf(strings.Join(texts, " ")) {
		v.ours[word] = true
	}
	return v
}

func (v *vocabulary) wordsOf(text string) []string {
	return strings.Fields(strings.ToLower(strings.Join(v.word.FindAllString(text, -1), " ")))
}

// learnNames remembers every name and id in a record, so that the report never shows one.
func (v *vocabulary) learnNames(record gjson.Result) {
	if record.Type != gjson.JSON {
		return
	}
	for key, value := range record.ForEach {
		if value.Type == gjson.String && v.naming.MatchString(key.Str) {
			v.learnName(value.Str)
		}
		v.learnNames(value)
	}
}

func (v *vocabulary) learnName(name string) {
	folded := names.Fold(name)
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if whole := spelling.Fold(folded); !v.names[whole] {
		v.names[strings.Clone(whole)] = true
		for _, word := range v.wordsOf(name + " " + folded) {
			v.nameWords[word] = true
		}
	}
}

// mayShow reports whether a text is safe to print. It may have one unknown word, as a new status does; with more it could be free text.
func (v *vocabulary) mayShow(text string) bool {
	foreign := slices.DeleteFunc(v.wordsOf(text), func(word string) bool { return v.ours[word] })
	return v.label.MatchString(text) && !v.names[spelling.Fold(text)] && (len(foreign) == 0 || len(foreign) == 1 && !v.nameWords[foreign[0]])
}

// show lists those of the texts that may be shown, and counts the others. Call it only after every name has been learnt.
func (v *vocabulary) show(texts map[string]bool) string {
	shown := slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(text string) bool { return !v.mayShow(text) })
	list := abridge(shown)
	if withheld := len(texts) - len(shown); withheld > 0 {
		list = strings.TrimPrefix(fmt.Sprintf("%s, %d withheld", list, withheld), ", ")
	}
	return list
}

func abridge(items []string) string {
	if len(items) > maxShown {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxShown], ", "), len(items)-maxShown)
	}
	return strings.Join(items, ", ")
}
