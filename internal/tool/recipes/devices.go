package recipes

import (
	"fmt"

	"scalepad-mcp/internal/query/tables"
)

func devices() []Recipe {
	return []Recipe{
		{
			Name: "warranties-ending", Table: "devices", Needs: lifecycle,
			Title:   fmt.Sprintf("Whose warranties end in the next %d days?", tables.WarrantyDays),
			Words:   "expiring, expire, soon",
			Note:    "Devices hidden in Lifecycle Manager are left out, as in the brief.",
			columns: "client, count(*) AS devices, min(warranty_ends_on) AS first_ends",
			where:   tables.WarrantyEndsSoon() + " AND " + tables.IsShown,
			rest:    "GROUP BY client ORDER BY devices DESC",
		},
		{
			Name: "warranties-expired", Table: "devices", Needs: lifecycle,
			Title:   "Which clients have devices that are out of warranty?",
			Words:   "expired, laptops, servers, uncovered",
			Note:    "Devices hidden in Lifecycle Manager are left out, as in the brief.",
			columns: "client, count(*) AS devices, count(*) FILTER (WHERE " + tables.IsServer() + ") AS servers",
			where:   "warranty = 'expired' AND " + tables.IsShown,
			rest:    "GROUP BY client ORDER BY devices DESC",
		},
		{
			Name: "warranties-undated", Table: "devices", Needs: lifecycle,
			Title:   "Which devices have no warranty date?",
			Words:   "unknown, missing",
			Note:    "No comparison of dates can find these. Virtual machines and hidden devices are left out, as in the brief.",
			columns: "client, count(*) AS devices, count(*) FILTER (WHERE " + tables.IsServer() + ") AS servers",
			where:   "warranty = 'unknown' AND " + tables.IsShown,
			rest:    "GROUP BY client ORDER BY devices DESC",
		},
		{
			Name: "warranty-prices", Table: "warranty_offers", Needs: lifecycle,
			Title:   fmt.Sprintf("What would it cost to extend the warranties that end in the next %d days?", tables.WarrantyDays),
			Words:   "renew, price, offers",
			Note:    "This is the MSP's own price, for the devices that ScalePad makes an offer for.",
			columns: "client, count(*) AS devices, sum(monthly_price) AS monthly_price, currency",
			where:   tables.WarrantyEndsSoon(),
			rest:    "GROUP BY client, currency ORDER BY devices DESC",
		},
		{
			Name: "old-machines", Table: "devices", Needs: lifecycle,
			Title:   "Which old machines are on no live initiative?",
			Words:   "aging, five years, replace, refresh, unplanned",
			Note:    "Hidden devices and those with no purchase date are left out.",
			columns: "client, count(*) AS machines, min(purchased_on) AS oldest",
			where:   "type IN ('workstation', 'server') AND " + tables.IsOld() + " AND initiative IS NULL AND " + tables.IsShown,
			rest:    "GROUP BY client ORDER BY machines DESC",
		},
		{
			Name: "replacement-cost", Table: "clients", Needs: lifecycle,
			Title:   "What would it cost to replace the hardware that is due?",
			Words:   "refresh, replacement budget, opportunity, end of life",
			Note:    "The count and the value are Lifecycle Manager's, and may differ from a review's.",
			columns: "client, devices_due, replacement_value, currency",
			where:   "devices_due > 0",
			rest:    "ORDER BY devices_due DESC",
		},
		{
			Name: "windows-10", Table: "devices", Needs: core,
			Title:   "Who still runs Windows 10?",
			Words:   "upgrade, Windows 11, unsupported operating system",
			columns: "client, count(*) AS devices",
			where:   "os LIKE '%Windows 10%'",
			rest:    "GROUP BY client ORDER BY devices DESC",
		},
		{
			Name: "full-disks", Table: "devices", Needs: core,
			Title:   "Which servers are running out of disk space?",
			Words:   "full, low, storage",
			columns: "client, name, disk_used_percent",
			where:   tables.IsServer() + " AND disk_used_percent >= 85",
			rest:    "ORDER BY disk_used_percent DESC",
		},
		{
			Name: "silent-devices", Table: "devices", Needs: lifecycle,
			Title:   "Which devices have not checked in for 30 days?",
			Words:   "offline, stale, inactive, last seen, silent",
			columns: "client, count(*) AS devices",
			where:   "last_seen_at < date(today(), '-30 days')",
			rest:    "GROUP BY client ORDER BY devices DESC",
		},
		{
			Name: "data-gaps", Table: "data_gaps",
			Title:   "Where is our data duplicated, missing or unmatched?",
			Words:   "quality, hygiene, duplicates, clean up, serial numbers",
			columns: "kind, count(*) AS records",
			rest:    "GROUP BY kind ORDER BY records DESC",
		},
	}
}
