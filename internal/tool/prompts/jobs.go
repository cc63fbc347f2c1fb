package prompts

import (
	"fmt"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/scalepad/catalog"
)

// All returns the prompts.
func All() []Prompt {
	anyClient := []Argument{{Name: ClientArgument, Description: "A client's name. Leave it empty for all clients."}}
	return []Prompt{
		{
			Name:        "quarterly_review",
			Title:       "Quarterly review",
			Description: "Prepare a business review for one client, from all five products.",
			Arguments: []Argument{
				{Name: ClientArgument, Description: "The client's name or id.", Required: true},
				{Name: "from", Description: "The period's first day, as YYYY-MM-DD. The default is the last full quarter.", IsDate: true},
				{Name: "to", Description: "The period's last day, as YYYY-MM-DD.", IsDate: true},
			},
			task: "Then write my own notes for the meeting, in plain words: the period, how the service went against the previous period, the state of devices, backups and compliance, " +
				"what renews soon, and the three decisions that matter most. A section that is not_subscribed, not_enrolled, unmatched or an error is unknown, not good news. " +
				"The brief holds internal, draft and hidden records, so take nothing from it for the client. " +
				"For the client's review, call scalepad_report with the same client and period, which leaves those out.",
		},
		{
			Name:        "warranty_plan",
			Title:       "Warranty and replacement plan",
			Description: fmt.Sprintf("Find warranties that have ended or end within %d days, and old machines that are on no roadmap.", tables.WarrantyDays),
			Arguments:   anyClient,
			Domains:     catalog.Domains(catalog.LifecycleManager),
			recipes:     []string{"warranties-ending", "warranty-prices", "warranties-expired", "warranties-undated", "old-machines"},
			task:        "Then propose what to renew and what to replace, the most urgent first, with the monthly cost where it is known.",
		},
		{
			Name:        "backup_gaps",
			Title:       "Backup gaps",
			Description: "Find servers whose backup is missing or failing.",
			Arguments:   anyClient,
			Domains:     catalog.Domains(catalog.Core | catalog.BackupRadar),
			recipes:     []string{"backup-status", "failing-backups"},
			task:        "Then list the servers without a backup, those that are failing, and those whose state is unknown, in that order.",
		},
		{
			Name:        "compliance_status",
			Title:       "Compliance status",
			Description: "Rank clients by compliance, and find serious risks with overdue actions.",
			Arguments:   anyClient,
			Domains:     catalog.Domains(catalog.ControlMap),
			recipes:     []string{"compliance", "risks", "overdue-remediation"},
			task:        "Then say who needs attention first, and why.",
		},
		{
			Name:        "renewals",
			Title:       "Renewals",
			Description: fmt.Sprintf("Find agreements that end within %d days, and unused seats to raise at renewal.", tables.RenewalDays),
			Arguments:   anyClient,
			Domains:     catalog.Domains(catalog.LifecycleManager),
			recipes:     []string{"renewals", "unused-seats"},
			task:        "Then list the renewals by date, and mark those that will not renew by themselves. Add up no prices across currencies.",
		},
	}
}
