package tables

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/value/brands"
)

const gigabyte = 1 << 30

func coreHardware() list { return coreList("scalepad_core_hardware_assets_list") }

func lifecycleHardware() list { return lifecycleList("scalepad_lm_hardware_list").narrowed(byArgument) }

func isServer(r *row) bool { return slices.Contains(serverTypes(), r.word("type")) }

func devicesTable() *Table {
	lifecycle, backups := lifecycleLink(), protectionLink()
	return &Table{
		Name: "devices", Row: "Core device", Key: "device_id", Label: "name", isLong: true, rows: deviceRows,
		products: catalog.Domains(catalog.Core | catalog.LifecycleManager),
		Note:     "Laptops and desktops are workstations. A virtual server's type is virtual. Devices hidden in Lifecycle Manager are included. Without Core, the rows are Lifecycle Manager's.",
		Columns: ofClients(
			id("device_id", "id", "Core's id"),
			text("name", "name", "Its host name").hosts().main(),
			label("type", "type", "The kind of device", "workstation", "server", "virtual", "network", "imaging", "mobile").passedAs("type").main(),
			text("serial", "serial_number", "As reported; may be blank, shared or a filler").main(),
			text("manufacturer", "manufacturer.name", "Who made it").nullIs(Untold).brands().main(),
			computed("model", Text, "Its model number. LIKE searches model_name too", func(r *row) any { return orNull(r.text("model.number", "model.description")) }).
				nullIs(Untold).alsoIn("model_name").main(),
			text("model_name", "model.description", "The model in words"),
			computed("os", Text, "Such as Windows 10 Pro; search it with LIKE. Windows 11 is named so, even if it reports 10", func(r *row) any {
				return orNull(brands.System(r.text("software.operating_system"), r.word("type") == "workstation"))
			}).nullIs(Untold).brands().main(),
			computed("os_supported", Boolean, "Whether its maker still supports that system", func(r *row) any {
				return decide(r.word("operating_system.version_status"), []string{"in", "soon"}, []string{"out"})
			}).via(lifecycle).main(),
			computed("assigned_to", Text, "The full name of the contact whose device it is", personName).via(byID(contactList(), "id", "contact.id")).
				unlessWithheld(contactsTable, "contact.id").main(),
			id("contact_id", "contact.id", "That contact").unlessWithheld(contactsTable, "contact.id"),
			text("user", "last_login_user", "The login that last signed in, who may be someone else").drifts().main(),
			text("site", "location_name", "Where it is").main(),
			text("cpu", "configuration.cpu.name", "Its processor"),
			computed("ram_gb", Number, "Memory, as it is sold: 16 for a machine that reports 15.8", installedMemory).main(),
			computed("disk_used_percent", Number, "Of its fullest disk", fullestDisk).drifts().main(),
			label("antivirus", "software.antivirus_info.status", "Null if it reports none, as printers do", "running", "disabled", "unknown").
				nullIs(NotApplicable).passedAs("software.antivirus_info.status").main(),
			label("antivirus_definitions", "software.antivirus_info.definition_status", "Whether they are current", "up_to_date", "out_of_date", "unknown").
				nullIs(NotApplicable).passedAs("software.antivirus_info.definition_status").main(),
			date("purchased_on", "purchased_at", "Null if not known").via(lifecycle).main(),
			computed("age_years", Number, "Since its purchase, rounded down to 2 decimals; 5 on the fifth anniversary, null before the purchase", ageYears).via(lifecycle).inZone().drifts().main(),
			date("replace_on", "replacement_due_date", "When the MSP's policy has it replaced").via(lifecycle).main(),
			date("warranty_ends_on", "warranty_expires_at", "Its last day of cover; withheld on some plans").via(lifecycle).main(),
			state("warranty", "Today. A virtual machine has none, so it is not_applicable", warranty, "covered", "expired", "unknown", "not_applicable").
				via(lifecycle).inZone().then(func(own *row, linked any) any {
				if linked == nil && own.word("type") == "virtual" {
					return "not_applicable"
				}
				return orUnknown(linked)
			}).main(),
			moment("last_seen_at", "last_check_in_at", "Its last check-in").via(lifecycle).drifts().main(),
			state("backup", "protected if one of its Backup Radar jobs is; none if it has no job; unknown if its client is not in Backup Radar, or a match is in doubt",
				func(r *row) any { return r.extra.(*protection).state() }, protected, failing, pending, none, unknown).
				via(backups).then(func(_ *row, linked any) any { return orUnknown(linked) }).main(),
			computed("last_good_backup_on", Day, "The latest of its jobs' last_good_on", func(r *row) any { return orNull(r.extra.(*protection).lastGood) }).nullIs(Never).
				via(backups).inZone().drifts().main(),
			computed(initiativeColumn, Text, "The name of a live initiative that it is on; null if none", func(r *row) any {
				return r.extra.(shownInitiatives).latestOf(r)
			}).via(lifecycle).costly().guarded().main(),
			flag(hiddenColumn, "is_hidden", "Hidden from reports in Lifecycle Manager").via(lifecycle).then(func(_ *row, isHidden any) any { return isHidden == true }).main(),
			state("matched_by", "How it was found in Lifecycle Manager, which holds its dates", func(*row) any { return nil }, "id", "serial", "name", "none").via(lifecycle),
			moment("added_at", "record_created_at", "When ScalePad first saw it").passedAs("record_created_at"),
		),
	}
}

func orUnknown(value any) any {
	if value == nil {
		return unknown
	}
	return value
}

func roundedOrNull(value any, digits int) any {
	if number, isNumber := value.(float64); isNumber {
		return rounded(number, digits)
	}
	return nil
}

// installedMemory rounds up to the usual size that is just above, since agents often report only the memory that the system can use.
func installedMemory(r *row) any {
	reported, isKnown := roundedOrNull(r.divided("configuration.ram_bytes", gigabyte), 1).(float64)
	if bytes, _ := r.number("configuration.ram_bytes"); !isKnown || bytes <= 0 { // an agent with no inventory reports 0
		return nil
	}
	for _, size := range []float64{2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512} {
		if reported != math.Trunc(reported) && 0.9*size < reported && reported < size {
			return size
		}
	}
	return reported
}

func fullestDisk(r *row) (fullest any) {
	for _, disk := range r.record.Get("configuration.disks").Array() {
		total, used := disk.Get("total_bytes").Float(), disk.Get("used_bytes")
		if most, _ := fullest.(float64); total > 0 && used.Raw != "" && used.Raw != "null" {
			fullest = max(most, rounded(100*used.Float()/total, 1))
		}
	}
	return fullest
}

// ageYears counts whole years by anniversaries, so that age_years >= 5 and "bought five years ago" agree.
func ageYears(r *row) any {
	day := r.date("purchased_at")
	if day == "" || day > r.today { // a purchase in the future is a filler or a slip
		return nil
	}
	purchased, today := parseDay(day), parseDay(r.today)
	years := today.Year() - purchased.Year()
	if purchased.AddDate(years, 0, 0).After(today) {
		years--
	}
	last, next := purchased.AddDate(years, 0, 0), purchased.AddDate(years+1, 0, 0)
	hundredths := 100 * (today.Unix() - last.Unix()) / (next.Unix() - last.Unix())
	return float64(100*int64(years)+hundredths) / 100
}

// warranty falls back on ScalePad's own verdict where the plan withholds the date.
func warranty(r *row) any {
	isCovered := decide(r.word("warranty_status"), []string{"covered", "expiry_soon"}, []string{"expired"})
	if isExpired := r.flag("warranty_is_expired"); isCovered == nil && isExpired == true {
		isCovered = false
	}
	if ends := r.date("warranty_expires_at"); ends != "" {
		isCovered = ends >= r.today
	}
	switch isCovered {
	case true:
		return "covered"
	case false:
		return "expired"
	default:
		return nil
	}
}

// lifecycleLink matches Core's devices to Lifecycle Manager's, whose ids may or may not be the same.
func lifecycleLink() *link {
	return &link{
		product: catalog.LifecycleManager, withinClient: true,
		allows: func([]Filter) []Filter { return nil },
		load: func(ctx context.Context, l *loading) (indexer, error) {
			hardware, err := l.fetch(ctx, lifecycleHardware(), nil)
			var older plans
			var shown shownInitiatives
			if err == nil && l.uses(initiativeColumn) {
				roadmap := *l
				if slices.Contains(l.serves, initiativeColumn) { // a gap in the roadmap leaves the link's other columns known
					roadmap.serves = []string{initiativeColumn}
				}
				if shown, err = roadmap.shownInitiatives(ctx); err == nil {
					older, err = roadmap.olderPlans(ctx, hardware, shown)
				}
			}
			return func(own iter.Seq[*row], columns linked) finder {
				initiative, matchedBy := columns.place(initiativeColumn), columns.place("matched_by")
				var values [][]any
				byMachine := map[groupedKey]any{} // a machine that is recorded twice may be on the roadmap under its other record
				ours, matches := matchHardware(own, l.records(hardware), func(r *row) {
					r.extra = shown
					next := columns.of(r)
					if values = append(values, next); initiative >= 0 && next[initiative] != nil {
						if key := machineKey(deviceIdentity(r)); key.key != "" {
							byMachine[key] = next[initiative]
						}
					}
				})
				hidden, lookalikes := columns.place(hiddenColumn), sync.OnceValue(func() *hiddenIndex { return indexHidden(deviceIdentity, l.records(hardware)) })
				return func(r *row) []any {
					found, how := make([]any, len(columns)), none
					if match := matches[r.index]; match.found() {
						found, how = values[match.index], []string{"id", "serial", "name", "name"}[match.by]
					} else if hidden >= 0 && lookalikes().hides(ours[r.index]) {
						found[hidden] = true
					}
					if matchedBy >= 0 {
						found[matchedBy] = how
					}
					if initiative >= 0 && found[initiative] == nil {
						found[initiative] = cmp.Or(older.of(ours[r.index]), byMachine[machineKey(ours[r.index])])
					}
					return found
				}
			}, err
		},
	}
}

// matchHardware calls each for every one of Lifecycle Manager's records, in the order that the matches refer to.
func matchHardware(core, lifecycle iter.Seq[*row], each func(*row)) (ours []identity, matches []match) {
	var theirs []identity
	for r := range core {
		ours = append(ours, deviceIdentity(r))
	}
	for r := range lifecycle {
		theirs = append(theirs, deviceIdentity(r))
		each(r)
	}
	return ours, pair(ours, theirs)
}
