package writes_test

import (
	"fmt"
	"net/http"
	"testing"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/sandbox"
	"scalepad-mcp/internal/sandbox/msp"
)

func TestABackupJobThatWasNotInThePlanIsNotRetired(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	s, first := r.plain(), r.Data().Backups[0]
	addJob := func(job string) {
		r.Edit(func(data *msp.MSP) {
			added := *first
			added.Job = job
			data.Backups = append(data.Backups, &added)
		})
	}
	retire := batch(step("br_backups_retire", object{"device_name": first.DeviceName, "reason": "Replaced"}))
	token := s.ok("write", retire).Get("confirm").Str
	addJob("Cloud copy")
	s.fails("write", object{"confirm": token}, fault.NotConfirmed, "Cloud copy", "not in the plan")
	r.expectWrites(0)

	token = s.ok("write", retire).Get("confirm").Str
	r.Inject(sandbox.Fault{Method: http.MethodPost, Status: http.StatusUnprocessableEntity, Times: 1})
	s.fails("write", object{"confirm": token}, fault.Rejected)
	addJob("Tape")
	s.fails("write", object{"resume": token}, fault.NotConfirmed, "Tape")
	r.expectWrites(1)

	s.ok("write", object{"confirm": s.ok("write", retire).Get("confirm").Str})
	r.expectWrites(1)
}

func TestAPlanCountsTheBackupJobsOfTheRowsThatItDoesNotShow(t *testing.T) {
	t.Parallel()
	r := newRig(t, 15)
	s, jobs := r.plain(), len(r.Data().Backups)
	offer := s.ok("write", forEach("SELECT device FROM backups", step("br_backups_retire", object{"device_name": "{{row.device}}", "reason": "Gone"})))
	s.ok("write", object{"confirm": offer.Get("confirm").Str})
	contains(t, offer.Get("plan").Str, "more rows", fmt.Sprintf("In all, the filters match up to %d backup jobs.", jobs-len(r.Data().Backups)))
}
