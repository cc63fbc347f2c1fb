package search_test

import (
	"slices"
	"strings"
	"testing"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/search"
)

const firstFew = 5

func routes(tools []*catalog.Tool) []string {
	found := make([]string, len(tools))
	for i, tool := range tools {
		found[i] = tool.Route()
	}
	return found
}

func TestWhatComesFirst(t *testing.T) {
	index := search.New(catalog.Load())
	for _, test := range []struct{ why, query, want string }{
		{"a question reads", "what notes are there?", "GET /cs/v1/notes"},
		{"no verb reads", "notes", "GET /cs/v1/notes"},
		{"an order creates", "add a note", "POST /cs/v1/notes"},
		{"an order updates", "edit the note", "PUT /cs/v1/notes/{id}"},
		{"an order deletes", "get rid of the note", "DELETE /cs/v1/notes/{id}"},
		{"an unknown verb", "jettison the supplier", "DELETE /quoter/v1/suppliers/{id}"},
		{"a polite order", "How do I delete a note?", "DELETE /cs/v1/notes/{id}"},
		{"a verb at the end", "note delete", "DELETE /cs/v1/notes/{id}"},
		{"the current route", "list Lifecycle Manager contracts", "GET /cs/v1/agreements"},
		{"the general route", "goals", "GET /cs/v1/goals"},
		{"the obscure one if asked", "goals of a meeting series", "GET /cs/v1/meetings/{meeting_id}/series/goals"},
		{"capitals and line ends", "LIST\r\nQBRs\r\n", "GET /cs/v1/meetings"},
		{"a missing letter", "list agreemnts", "GET /cs/v1/agreements"},
		{"an extra letter", "ticketts", "GET /core/v1/service/tickets"},
		{"a wrong letter", "Meatings", "GET /cs/v1/meetings"},
		{"swapped letters in a plural", "my taks", "GET /app/v1/tasks"},
		{"a typo in the verb", "delte note", "DELETE /cs/v1/notes/{id}"},
		{"a client's name", "goals of Precision Control Systems", "GET /cs/v1/goals"},
		{"a title in capitals", "List Open Tickets", "GET /core/v1/service/tickets"},
		{"a topic of two words", "what's on my plate?", "GET /app/v1/tasks"},
		{"a hint gives way", "firewall goals", "GET /cs/v1/goals"},
		{"news to record", "they said no to the project", "PUT /cs/v1/initiatives/{id}/status"},
		{"a name without its prefix", "Core_Sites_Get", "GET /core/v1/sites/{id}"},
		{"a name in a sentence", "what does `scalepad_lm_notes_delete` do?", "DELETE /cs/v1/notes/{id}"},
		{"editing a quote", "extend the expiry of the draft quote", "PATCH /quoter/v1/quotes/{quote_id}"},
		{"deleting a quote", "delete the draft quote", "DELETE /quoter/v1/quotes/{quote_id}"},
		{"sending a quote", "email the quote to the customer", "POST /quoter/v1/quotes/{quote_id}/send"},
		{"live prices", "is it in stock at the distributor?", "POST /quoter/v1/product-cloud/pna"},
		{"a transcript", "what was said in the meeting?", "GET /cs/v1/meetings/{meeting_id}/transcript"},
		{"a path alone", "/cs/v1/notes", "GET /cs/v1/notes"},
		{"a URL with an id", "https://api.scalepad.com/core/v1/sites/s7/?x=1", "GET /core/v1/sites/{id}"},
		{"a word before a parameter", "/app/v1/clients/lookup", "GET /app/v1/clients/lookup"},
	} {
		if got := routes(index.Find(test.query, catalog.AllDomains, 1)); !slices.Equal(got, []string{test.want}) {
			t.Errorf("%s: %q found %q, want %s", test.why, test.query, got, test.want)
		}
	}
}

func TestEveryToolIsFoundByItsNameRouteAndSummary(t *testing.T) {
	cat := catalog.Load()
	index := search.New(cat)
	for _, tool := range cat.Tools() {
		if found := index.Find(tool.Name, catalog.AllDomains, 1); len(found) != 1 || found[0] != tool {
			t.Errorf("%s found %q", tool.Name, routes(found))
		}
		if found := routes(index.Find(tool.Route(), catalog.AllDomains, 1)); !slices.Contains(found, tool.Route()) {
			t.Errorf("%s found %q", tool.Route(), found)
		}
		if found := routes(index.Find(tool.Summary, catalog.AllDomains, len(cat.Tools()))); !slices.Contains(found, tool.Route()) {
			t.Errorf("%s is not in the index: run go generate ./...", tool.Name)
		}
	}
}

func TestNothingIsFound(t *testing.T) {
	index := search.New(catalog.Load())
	for why, query := range map[string]string{
		"no words":             " \t?",
		"stop words":           "what is the",
		"unknown words":        "zzyzx 東京 \xff",
		"a short near miss":    "rink",
		"a name is no typo":    "for Tickett",
		"words past the limit": strings.Repeat(" ", search.MaxQueryBytes) + strings.Repeat("tickets ", 1<<17),
	} {
		if found := index.Find(query, catalog.AllDomains, firstFew); len(found) != 0 {
			t.Errorf("%s: found %q", why, routes(found))
		}
	}
}

func FuzzResultsAreDistinctAndWithinBounds(f *testing.F) {
	f.Add("list initiatives", uint8(catalog.AllDomains), 50)
	f.Add("scalepad_lm_meetings_create_v2 scalepad_lm_meetings_create", uint8(catalog.AllDomains), 5)
	f.Add("scalepad_core_clients_list /core/v1/clients", uint8(catalog.Quoter), 5)
	f.Add("contacts", uint8(catalog.Core|catalog.Quoter), 3)
	f.Add("contacts", uint8(0), 5)
	f.Add("failed backups", uint8(catalog.Quoter), 5)
	f.Add("élan Été É taks, aaaa", uint8(catalog.AllDomains), 5)
	f.Add("%zz/ :// a/b", uint8(catalog.AllDomains), -1)
	index := search.New(catalog.Load())
	f.Fuzz(func(t *testing.T, query string, domains uint8, limit int) {
		for _, recipe := range index.Answer(query, catalog.Domains(domains)).Recipes {
			if recipe.Needs&^catalog.Domains(domains) != 0 {
				t.Errorf("%s needs a domain that was not asked for", recipe.Name)
			}
		}
		found := index.Find(query, catalog.Domains(domains), limit)
		if len(found) > max(limit, 0) {
			t.Errorf("%d results, with a limit of %d", len(found), limit)
		}
		for i, tool := range found {
			if !catalog.Domains(domains).Has(tool.Domain) {
				t.Errorf("%s is of a domain that was not asked for", tool.Name)
			}
			if slices.Contains(routes(found[:i]), tool.Route()) {
				t.Errorf("%s is there twice", tool.Route())
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	const question = "which of our customers have laptops that are out of warranty?"
	cat := catalog.Load()
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			search.New(cat).Find(question, catalog.AllDomains, firstFew)
		}
	})
	var everything strings.Builder
	for _, line := range questions(b, "tuning") {
		everything.WriteString(line.text + " ")
	}
	index := search.New(cat)
	for name, query := range map[string]string{"question": question, "long": everything.String(), "paths": strings.Repeat("/a/b ", 1000), "typos": strings.Repeat("sqzs ", 1000)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				index.Find(query, catalog.AllDomains, firstFew)
			}
		})
	}
}
