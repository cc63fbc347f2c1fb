package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/recipes"
	"scalepad-mcp/internal/tool/search/words"
)

const (
	maxAnswers = 2 // of recipes, and of tables

	bySynonym   = 0.7  // the score of a synonym, where the word itself scores 1
	byDetail    = 0.75 // the score of a match in a column or a value, where one in a name or title scores 1
	minorWord   = 0.25 // the weight of a number, or of a word such as "client" that most questions have
	unknownWord = 0.5  // the weight of a word that no table or recipe has

	leastForRecipe = 0.5 // the score below which an answer is not shown
	leastForTable  = 0.4
	nearBest       = 0.85 // the share of the best score that a second answer needs
)

// Answers is what the tables offer for a question.
type Answers struct {
	Recipes []recipes.Recipe
	Tables  []TableMatch
	NotHeld string // what the question is about, if ScalePad is known not to hold it
}

// TableMatch is a table, and those of its columns that the question mentions.
type TableMatch struct {
	*tables.Table
	Mentioned []string
}

// unit is one word or phrase of a text.
type unit struct {
	stem   string
	terms  []string // what the vocabulary takes it to mean
	weight float64
}

// passage is a text that questions are compared with.
type passage []unit

// candidate is a recipe or a table.
type candidate struct {
	title, others, details passage
}

// library holds the recipes and the tables, and their candidates in the same order.
type library struct {
	recipes               []recipes.Recipe
	tables                []*tables.Table
	forRecipes, forTables []candidate
}

func (t *index) readLibrary() *library {
	l := &library{recipes: recipes.All(), tables: tables.All()}
	for _, recipe := range l.recipes {
		l.forRecipes = append(l.forRecipes, candidate{title: t.passageOf(recipe.Title), others: t.passageOf(recipe.Words + ", " + recipe.Table)})
	}
	for _, table := range l.tables {
		var details []string
		for _, column := range table.Columns {
			details = append(details, columnWords(column))
		}
		l.forTables = append(l.forTables, candidate{title: t.passageOf(table.Name), details: t.passageOf(table.Row + "," + strings.Join(details, ","))})
	}
	return l
}

func columnWords(column tables.Column) string {
	if column.Type == tables.ID || column.Name == tables.ClientColumn {
		return ""
	}
	return column.Name + "," + strings.Join(column.Values, ",")
}

// passageOf splits a text into units. It drops stop words, and gives little weight to a name such as a client's.
func (t *index) passageOf(text string) (p passage) {
	for _, c := range t.clausesOf(text) {
		for at := 0; at < len(c.words); {
			meaning, length := words.Longest(t.phrases, c.words[at:])
			isName := length == 0 && c.capitalised(at) || length == 1 && c.inName(at)
			if length == 0 {
				meaning, length = c.stems[at], 1
			}
			next := unit{stem: strings.Join(c.stems[at:at+length], " "), weight: 1}
			next.terms = strings.Fields(strings.NewReplacer("+", " ", words.HintMark, "").Replace(meaning))
			if meaning != "" && (isName || unicode.IsDigit(rune(next.stem[0])) || slices.Contains([]string{"client", "list", "count", "each", "total"}, next.terms[0])) {
				next.weight = minorWord
			}
			if at += length; meaning != "" {
				p = append(p, next)
			}
		}
	}
	return p
}

// fit says how well the passage holds a unit, from 0 to 1.
func (p passage) fit(u unit) (best float64) {
	for _, own := range p {
		if own.stem == u.stem {
			return 1
		}
		if slices.Contains(u.terms, own.terms[0]) || slices.Contains(u.terms, own.stem) {
			best = bySynonym
		}
	}
	return best
}

func (c candidate) fit(u unit) float64 {
	return max(c.title.fit(u), c.others.fit(u), byDetail*c.details.fit(u))
}

// rank returns the positions of the best candidates. A score is the share of the question that a candidate
// holds, rare words counting most, and is lowered where the candidate's title is about something else too.
func rank(question passage, candidates []candidate, allowed func(int) bool, least float64) (best []int) {
	scores, total := make([]float64, len(candidates)), 0.0
	for _, u := range question {
		fits, holders := make([]float64, len(candidates)), 0.0
		for i, c := range candidates {
			fits[i] = c.fit(u)
			holders += fits[i]
		}
		weight := u.weight * math.Log(1+float64(len(candidates))/max(holders, 1))
		if holders == 0 {
			weight *= unknownWord
		}
		total += weight
		for i := range scores {
			scores[i] += weight * fits[i]
		}
	}
	for i, c := range candidates {
		if scores[i] *= (2 + c.title.shareIn(question)) / 3 / total; scores[i] >= least && allowed(i) {
			best = append(best, i)
		}
	}
	slices.SortStableFunc(best, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	top := slices.Clone(best[:min(len(best), maxAnswers)])
	return slices.DeleteFunc(top, func(i int) bool { return scores[i] < nearBest*scores[best[0]] })
}

func (p passage) shareIn(other passage) float64 {
	var found, total float64
	for _, u := range p {
		found, total = found+u.weight*other.fit(u), total+u.weight
	}
	return found / total
}

// Answer returns the recipes and tables that fit a question. It has none for an order to change something, or a tool's name.
func (x *Index) Answer(query string, domains catalog.Domains) (found Answers) {
	query = query[:min(len(query), MaxQueryBytes)]
	terms, l := x.index(), x.library()
	question := terms.passageOf(query)
	if len(question) == 0 || len(x.named(query)) > 0 {
		return found
	}
	opensWithNoun := slices.ContainsFunc(l.forTables, func(c candidate) bool { return c.title.fit(question[0]) == 1 }) // in "quote win rate", quote is no verb
	if terms.intentOf(terms.clausesOf(query)).onlyChanges() && !opensWithNoun {
		return found
	}
	if found.NotHeld = notHeld(query); found.NotHeld != "" {
		return found
	}
	var fitting []*tables.Table
	for _, i := range rank(question, l.forRecipes, func(i int) bool { return l.recipes[i].Needs&^domains == 0 }, leastForRecipe) {
		found.Recipes, fitting = append(found.Recipes, l.recipes[i]), append(fitting, tables.Find(l.tables, l.recipes[i].Table))
	}
	for _, i := range rank(question, l.forTables, func(i int) bool { return l.tables[i].IsWithin(domains) }, leastForTable) {
		fitting = append(fitting, l.tables[i])
	}
	for i, table := range fitting {
		if slices.Index(fitting, table) == i && len(found.Tables) < maxAnswers {
			found.Tables = append(found.Tables, TableMatch{table, terms.mentioned(table, question)})
		}
	}
	return found
}

func (t *index) mentioned(table *tables.Table, question passage) (names []string) {
	for _, column := range table.Columns {
		own := t.passageOf(columnWords(column))
		if slices.ContainsFunc(question, func(u unit) bool { return u.weight == 1 && own.fit(u) == 1 }) {
			names = append(names, column.Name)
		}
	}
	return names
}

// notHeld names the query's subject if it is data that people expect in ScalePad, but only their PSA or RMM has.
func notHeld(query string) string {
	text := " " + strings.Join(words.Split(query), " ") + " "
	for _, subject := range []struct{ what, phrases string }{
		{"invoices or payments", "invoice,unpaid,receivable,late payment"},
		{"satisfaction scores", "csat,nps,satisfaction"},
		{"time entries, only each ticket's total hours", "timesheet,time entry"},
		{"patch status or uptime", "patch status,missing patch,unpatched,patch compliance,uptime"},
	} {
		for phrase := range strings.SplitSeq(subject.phrases, ",") {
			if strings.Contains(text, " "+phrase+" ") {
				return subject.what
			}
		}
	}
	return ""
}
