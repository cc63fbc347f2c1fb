package tables

import (
	"reflect"
	"testing"

	"scalepad-mcp/internal/scalepad/catalog"
)

func TestMissingRowsAreNotReportedAsOnlyAMissingColumn(t *testing.T) {
	rows := Gap{Product: catalog.LifecycleManager, Reason: NotSubscribed}
	column := Gap{Product: catalog.LifecycleManager, Reason: NotSubscribed, Columns: []string{"hidden"}}
	for _, gaps := range [][]Gap{{rows, column}, {column, rows}} {
		if got := mergeGaps(gaps); !reflect.DeepEqual(got, []Gap{rows}) {
			t.Errorf("got %+v, want %+v", got, rows)
		}
	}
}
