package tables

import (
	"context"
	"iter"
	"slices"

	"scalepad-mcp/internal/scalepad/catalog"
)

// deviceRows reads Core's devices. Where Core is out of reach it reads Lifecycle Manager's, so that ages and warranties still answer.
func deviceRows(ctx context.Context, l *loading) (iter.Seq[*row], error) {
	l.afterReads(l.noteTwins)
	rows, coreErr := coreHardware().rows(ctx, l)
	if reason := outOfReach(coreErr); reason != NotSubscribed && reason != DomainOff {
		return rows, coreErr
	}
	rows, err := l.list(ctx, lifecycleHardware(), nil)
	switch reason := outOfReach(err); {
	case reason == DomainOff, reason != "" && outOfReach(coreErr) == NotSubscribed:
		return nil, coreErr
	case err != nil:
		return nil, err
	}

	inBoth := []string{ClientIDColumn, ClientColumn, "device_id", "name", "type", "serial"}
	core := *l
	for _, column := range l.columns {
		if column.link == nil && !slices.Contains(inBoth, column.Name) {
			core.serves = append(slices.Clip(core.serves), column.Name)
		}
	}
	return rows, core.tolerate(catalog.Core, coreErr)
}
