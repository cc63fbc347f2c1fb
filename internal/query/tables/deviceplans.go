package tables

import (
	"context"
	"fmt"
	"strings"

	"scalepad-mcp/internal/value/names"
)

const initiativeColumn = "initiative"

// shownInitiatives holds the ids of the initiatives that may be named. It is nil if all may.
type shownInitiatives map[string]bool

func (s shownInitiatives) has(id string) bool { return s == nil || s[id] }

// shownInitiatives leaves out, for outsiders, every initiative that is not known to be shared with its client.
func (l *loading) shownInitiatives(ctx context.Context) (shownInitiatives, error) {
	if !l.forOutsiders {
		return nil, nil
	}
	l.dependsOn("for outsiders")
	initiatives, err := l.list(ctx, initiativeList(), nil)
	if err != nil {
		return nil, err
	}
	shown := shownInitiatives{}
	for r := range initiatives {
		shown[strings.Clone(r.text("id"))] = isKeptBack(r) != true
	}
	return shown, nil
}

// latestOf returns the name of a device's latest initiative, if that is live and may be named.
func (s shownInitiatives) latestOf(device *row) any {
	if isLive(device.word("latest_initiative.status")) == false || !s.has(device.text("latest_initiative.id")) {
		return nil
	}
	return orNull(device.text("latest_initiative.name"))
}

// plans holds the names of live initiatives, by the ids and serial numbers of their devices.
type plans map[groupedKey]string

func (p plans) of(device identity) any {
	for _, key := range []string{device.keys[byDeviceID], device.serial} {
		if name := p[groupedKey{device.group, key}]; key != "" && name != "" {
			return name
		}
	}
	return nil
}

// olderPlans is needed because a device names only its latest initiative. Where that one is over, an older one may still be live.
func (l *loading) olderPlans(ctx context.Context, hardware batches, shown shownInitiatives) (plans, error) {
	inDoubt, _ := remember(l.memo, fmt.Sprint("clients with older initiatives ", l.scope.ids(), shown), hardware.sets(), func() (map[string]bool, error) {
		ids := map[string]bool{}
		for r := range l.records(hardware) {
			if count, _ := r.number("latest_initiative.count"); count > 1 && shown.latestOf(r) == nil {
				ids[strings.Clone(r.text("client.id"))] = true
			}
		}
		return ids, nil
	})
	if len(inDoubt) == 0 {
		return nil, nil
	}
	initiatives, err := l.list(ctx, initiativeList(), nil)
	if err != nil {
		return nil, err
	}
	var found []plans
	var steps []func(context.Context) error
	for r := range initiatives {
		if count, _ := r.number("asset_count"); count == 0 || !inDoubt[r.text("client.id")] || isLive(r.word("status")) == false || !shown.has(r.text("id")) {
			continue
		}
		own, client, id, name := plans{}, r.client, r.text("id"), r.text("name", "id")
		found, steps = append(found, own), append(steps, func(ctx context.Context) error {
			assets, err := l.list(ctx, list{tool: "scalepad_lm_initiatives_assets_list", arguments: map[string]any{"initiative_id": id}}, nil)
			if err == nil {
				for asset := range assets {
					own[groupedKey{client, asset.text("id")}], own[groupedKey{client, names.SerialKey(asset.text("unique_key.serial_number"))}] = name, name
				}
			}
			return err
		})
	}
	err = l.together(ctx, steps...)
	all := plans{}
	for _, own := range found {
		for key, name := range own {
			all[key] = max(all[key], name) // of several, always the same one
		}
	}
	return all, err
}
