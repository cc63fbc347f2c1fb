package search_test

import (
	"slices"
	"testing"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/tool/recipes"
	"scalepad-mcp/internal/tool/search"
)

func namesIn(found search.Answers) (names []string) {
	for _, recipe := range found.Recipes {
		names = append(names, recipe.Name)
	}
	for _, table := range found.Tables {
		names = append(names, "table "+table.Name)
	}
	return names
}

func TestARecipeIsFoundFirstByItsOwnQuestion(t *testing.T) {
	index := search.New(catalog.Load())
	for _, recipe := range recipes.All() {
		if got := namesIn(index.Answer(recipe.Title, catalog.AllDomains)); len(got) == 0 || got[0] != recipe.Name {
			t.Errorf("%q found %q", recipe.Title, got)
		}
	}
}

func TestQuestionsInOtherWordsFindTheirSQL(t *testing.T) {
	index := search.New(catalog.Load())
	for query, want := range map[string]string{
		"servers that aren't backed up":                 "servers-without-backup",
		"laptops out of warranty":                       "warranties-expired",
		"warranties expiring soon at Alderbrook Clinic": "warranties-ending",
		"what's our MRR":                                "recurring-revenue",
		"least profitable customers":                    "margin",
		"which tech is overloaded":                      "workload",
		"SLA breaches by client":                        "missed-slas",
		"who is overdue for a QBR":                      "reviews-due",
		"wasted M365 licenses":                          "unused-seats",
		"admins without 2FA":                            "mfa",
		"quote win rate":                                "win-rate",
		"what should I worry about this morning":        "attention",
		"failed backups":                                "failing-backups",
		"contract renewals coming up":                   "contracts-ending",
		"PCs on Windows 10":                             "windows-10",
		"AV disabled":                                   "antivirus",
		"machines that have been offline":               "silent-devices",
		"how much RAM do the workstations have":         "table devices",
		"tickets by board":                              "table tickets",
		"phone numbers of the contacts at Contoso Ltd":  "table contacts",
		"hourly cost of our staff":                      "table staff",
	} {
		if got := namesIn(index.Answer(query, catalog.AllDomains)); !slices.Contains(got, want) {
			t.Errorf("%q found %q, want %s", query, got, want)
		}
	}
}

func TestNoSQLIsOfferedWhereNoneFits(t *testing.T) {
	index := search.New(catalog.Load())
	for _, query := range []string{
		"", "zzyzx", "what is the", "delete the overdue action items", "scalepad_core_tickets_list", "download the procedure file",
		"meeting transcript attachments and agenda templates", "vendor questionnaires", "unpaid invoices by client",
	} {
		if got := namesIn(index.Answer(query, catalog.AllDomains)); got != nil {
			t.Errorf("%q found %q", query, got)
		}
	}
	if got := namesIn(index.Answer("failed backups", catalog.Domains(catalog.Quoter))); slices.Contains(got, "failing-backups") || slices.Contains(got, "table backups") {
		t.Errorf("with Backup Radar off, found %q", got)
	}
	if got := index.Answer("CSAT per technician", catalog.AllDomains).NotHeld; got != "satisfaction scores" {
		t.Errorf("got %q, want it to say what ScalePad lacks", got)
	}
}
