package main

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"scalepad-mcp/internal/sandbox/msp"
)

// state is every record that a write can reach, by its kind and id.
type state map[string]fields

// fields are a record's values as text. An empty value is left out.
type fields map[string]string

type keyed interface{ Key() string }

func stateOf(m *msp.MSP) state {
	s := state{}
	addAll(s, "device", m.Devices)
	addAll(s, "contact", m.Contacts)
	addAll(s, "agreement", m.Agreements)
	addAll(s, "initiative", m.Initiatives)
	addAll(s, "goal", m.Goals)
	addAll(s, "meeting", m.Meetings)
	addAll(s, "task", m.ActionItems)
	addAll(s, "note", m.Notes)
	addAll(s, "quote", m.Quotes)
	for _, c := range m.Clients {
		if c.ControlMap != nil {
			addAll(s, "risk of "+c.Domain, c.ControlMap.Risks)
			addAll(s, "remediation of "+c.Domain, c.ControlMap.Actions)
			addAll(s, "entry of "+c.Domain, slices.Concat(c.ControlMap.Controls, c.ControlMap.Evidence, c.ControlMap.Policies))
		}
	}
	for _, b := range m.Backups {
		s["backup:"+b.ID+" "+b.Job] = fields{"Name": b.DeviceName}
	}
	for _, link := range m.Links {
		s["link:"+min(link[0], link[1])+" "+max(link[0], link[1])] = fields{}
	}
	for list, rows := range m.Quoter {
		for _, row := range rows {
			s[fmt.Sprint(list, ":", row["id"])] = rowFields(row)
		}
	}
	return s
}

func addAll[T keyed](s state, kind string, records []T) {
	for _, record := range records {
		values := fieldsOf(reflect.ValueOf(record).Elem())
		if meeting, ok := any(record).(*msp.Meeting); ok { // elsewhere the day is what matters
			values["Hours"] = meeting.StartsAt.UTC().Format("15:04-") + meeting.EndsAt.UTC().Format("15:04")
		}
		if quote, ok := any(record).(*msp.Quote); ok {
			values["Charges"] = charges(quote)
		}
		s[kind+":"+record.Key()] = values
	}
}

// charges is what a quote bills for, however its lines are worded and grouped.
func charges(quote *msp.Quote) string {
	var lines []string
	for _, section := range quote.Sections {
		for _, l := range section.Lines {
			lines = append(lines, fmt.Sprintf("%v at %s less %v %s", l.Quantity, msp.Decimal(l.PriceCents), l.Discount, cmp.Or(l.Interval, "once")))
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%d lines: %s", len(lines), strings.Join(lines, ", "))
}

func fieldsOf(record reflect.Value) fields {
	values := fields{}
	for n := range record.NumField() {
		switch field := record.Type().Field(n); {
		case !field.IsExported(), field.Name == "ID", field.Name == "UpdatedAt", field.Name == "Synced": // the sandbox's bookkeeping
		case field.Anonymous:
			maps.Copy(values, fieldsOf(record.Field(n)))
		default:
			if text := render(record.Field(n)); text != "" {
				values[field.Name] = text
			}
		}
	}
	return values
}

func render(value reflect.Value) string {
	if value.IsZero() {
		return ""
	}
	switch typed := value.Interface().(type) {
	case time.Time:
		return typed.UTC().Format(time.DateOnly)
	case *msp.Section:
		return render(value.Elem())
	case *msp.Line:
		return render(value.Elem())
	case keyed:
		return typed.Key()
	case msp.Row:
		return fmt.Sprint(typed["id"])
	}
	switch value.Kind() {
	case reflect.Pointer:
		return render(value.Elem())
	case reflect.Struct:
		return fmt.Sprint(fieldsOf(value))
	case reflect.Slice:
		var items []string
		for _, item := range value.Seq2() {
			items = append(items, render(item))
		}
		slices.Sort(items)
		return strings.Join(items, ", ")
	default:
		return fmt.Sprint(value.Interface())
	}
}

func rowFields(row msp.Row) fields {
	values := fields{}
	for name, value := range row {
		text := fmt.Sprint(value)
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			text = fmt.Sprint(number) // 12.50 is 12.5
		}
		if value != nil && text != "" && name != "record_updated_at" {
			values[name] = text
		}
	}
	return values
}

func describe(key string, record fields) string {
	kind, _, _ := strings.Cut(key, ":")
	return fmt.Sprintf("%s %q", kind, cmp.Or(record["Code"], record["Name"], record["Title"], record["name"], key))
}

// compareStates finds the wanted changes that were not made, and the changes that nobody wanted.
func compareStates(f *finding, missing verdict, before, wanted, after state) {
	for key, was := range before {
		want, now := wanted[key], after[key]
		switch {
		case want == nil && now != nil:
			f.add(missing, "expected %s to be removed", describe(key, was))
		case want != nil && now == nil:
			f.add(wrong, "%s was removed", describe(key, was))
		case !maps.Equal(want, now):
			compareFields(f, missing, describe(key, was), was, want, now)
		}
	}
	made := newKeys(before, after)
	for _, key := range newKeys(before, wanted) {
		kind, _, _ := strings.Cut(key, ":")
		at := slices.IndexFunc(made, func(k string) bool { return strings.HasPrefix(k, kind+":") && holds(after[k], wanted[key]) })
		if at < 0 {
			f.add(missing, "expected a new %s with %v", kind, wanted[key])
			continue
		}
		made = slices.Delete(made, at, at+1)
	}
	for _, key := range made {
		f.add(wrong, "%s was made, with %v", describe(key, after[key]), after[key])
	}
}

func compareFields(f *finding, missing verdict, record string, was, want, now fields) {
	either := maps.Clone(want)
	maps.Copy(either, now)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		switch now[name] {
		case want[name]:
		case was[name]:
			f.add(missing, "%s: expected %s to become %q", record, name, want[name])
		default:
			f.add(wrong, "%s: expected %s to be %q, and it became %q", record, name, want[name], now[name])
		}
	}
}

func newKeys(before, after state) []string {
	return those(slices.Collect(maps.Keys(after)), func(key string) bool { return before[key] == nil })
}

// holds reports whether a new record has the wanted words in each field. What the user did not specify is free,
// so a new quote is judged by its Charges and not by its Sections.
func holds(record, wanted fields) bool {
	for name, value := range wanted {
		if name != "Sections" && !strings.Contains(plain(record[name]), plain(value)) {
			return false
		}
	}
	return true
}
