package tables

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"scalepad-mcp/internal/query/load"
	"scalepad-mcp/internal/scalepad/catalog"
)

// trail collects what a result must say about a load: its age, zone, gaps and notes.
type trail struct {
	table string

	mu     sync.Mutex
	oldest time.Time
	zone   *time.Location
	gaps   []Gap
	notes  []string

	scopedNotes []func(scope) string // see noteByScope

	hasLookalikes catalog.Domains // see noteLookalikes
}

func (t *trail) note(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// noteByScope adds a note that can be worded for any of the loaded clients, so that one load can serve each of them in turn.
// The function returns "" if it has nothing to say of those clients.
func (l *loading) noteByScope(about func(scope) string) {
	if note := about(l.scope); note != "" {
		l.note("%s", note)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scopedNotes = append(l.scopedNotes, about)
}

// notesAbout returns the notes that can be worded for one client.
func (t *trail) notesAbout(client *Client) (notes []string) {
	for _, about := range t.scopedNotes {
		if note := about(scope{client}); note != "" {
			notes = append(notes, note)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(notes)))
}

// firstNames lists the first few names in order, each once, and counts the rest.
func firstNames(all []string) string {
	const most = 3
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	if len(all) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(all[:most], ", "), len(all)-most)
	}
	return strings.Join(all, ", ")
}

// basis lists the reads and settings that a load's values depend on. Its hash is their version in the cache.
type basis struct {
	lock  sync.Mutex
	facts []string
}

func (b *basis) dependsOn(fact string) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.facts = append(b.facts, fact)
}

// version hashes the facts. It covers only the reads that have ended.
func (b *basis) version() string {
	b.lock.Lock()
	defer b.lock.Unlock()
	slices.Sort(b.facts)
	b.facts = slices.Compact(b.facts)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", b.facts)))
}

func (l *loading) used(set *load.Set) {
	if set == nil {
		return
	}
	l.dependsOn(versionOf(set))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.oldest.IsZero() || set.Started.Before(l.oldest) {
		l.oldest = set.Started
	}
}
