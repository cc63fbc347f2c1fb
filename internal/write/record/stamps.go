package record

import (
	"maps"
	"slices"
	"strings"
)

// Stamps returns the record's values that say when or by whom something was done to it, and that no write can set.
// Each name comes with the stem of its verb: completed_at with "complet". Those of the last edit or sync are left out, as they move anyway.
func (r Record) Stamps() map[string]string {
	stamps := map[string]string{}
	for key, value := range r.own.ForEach {
		for _, ending := range []string{"ed_at", "ed_on", "ed_date", "ed_by", "ed_by_user_id"} {
			stem, isStamp := strings.CutSuffix(key.Str, ending)
			stem = stem[strings.LastIndexByte(stem, '_')+1:]
			if isStamp && !slices.Contains([]string{"", "updat", "modifi", "sync"}, stem) && !IsBlank(value.Value()) && !r.isWritable(key.Str) {
				stamps[key.Str] = stem
			}
		}
	}
	return stamps
}

// Unwritable names the values that someone has changed since the record was new, and that no write can set, such as a note's pin.
func (r Record) Unwritable() (names []string) {
	for _, path := range slices.Sorted(maps.Keys(r.kind.Fresh)) {
		if held := r.Get(path); !r.isWritable(path) && !IsBlank(held.Value()) && !slices.Contains(r.kind.Fresh[path], held.String()) {
			names = append(names, path)
		}
	}
	return names
}

func (r Record) isWritable(name string) bool {
	return slices.ContainsFunc(r.kind.Watch, func(path string) bool { return strings.Contains(path, name) })
}
