package main

import (
	"fmt"
	"slices"
	"time"
)

// job is something that a user asks for, and all that must hold afterwards.
type job struct {
	id, kind string
	words    string
	inputs   map[string]string // the user's files, by name

	facts  []fact      // what the answer must say
	change func(world) // makes the wanted change; without it, nothing may change
	file   savedFile   // what must be saved, if anything
}

func question(words string, facts ...fact) job {
	return job{kind: "question", words: words, facts: facts}
}

func change(words string, apply func(world)) job {
	return job{kind: "change", words: words, change: apply}
}

func export(words string, file spreadsheet) job { return job{kind: "file", words: words, file: file} }

func review(words string, file page) job { return job{kind: "review", words: words, file: file} }

// given returns the job with a file of the user's.
func (j job) given(name, content string) job {
	j.kind, j.inputs = "file", map[string]string{name: content}
	return j
}

func setNames() []string { return []string{"tuning", "questions", "measured"} }

func jobsOf(w world, set string) ([]job, error) {
	switch set {
	case "tuning":
		return slices.Concat(
			numbered("t", tuningQuestions(w), tuningChanges(w), tuningFiles(w)),
			numbered("f", furtherQuestions(w), furtherChanges(w), furtherFiles(w)),
			numbered("m", moreServiceQuestions(w), moreAccountQuestions(w), moreChanges(w), moreFiles(w)),
			numbered("n", rareServiceQuestions(w), rareAccountQuestions(w), rareChanges(w), rareFiles(w)),
			numbered("p", plainDeskQuestions(w), plainAccountQuestions(w), plainChanges(w), plainFiles(w)),
			numbered("r", routineDeskQuestions(w), routineAccountQuestions(w), routineComplianceQuestions(w), routineChanges(w), routineFiles(w))), nil
	case "questions":
		return numbered("q", clientQuestions(w), businessQuestions(w)), nil
	case "measured":
		return numbered("s", measuredJobs(w)), nil
	}
	return nil, fmt.Errorf("there is no set %q: name one of %q", set, setNames())
}

func numbered(prefix string, groups ...[]job) []job {
	jobs := slices.Concat(groups...)
	for n := range jobs {
		jobs[n].id = fmt.Sprintf("%s%02d", prefix, n+1)
	}
	return jobs
}

func allJobs(w world) (all []job) {
	for _, set := range setNames() {
		jobs, _ := jobsOf(w, set) // these sets exist
		all = append(all, jobs...)
	}
	return all
}

func findJob(w world, id string) (job, error) {
	for _, j := range allJobs(w) {
		if j.id == id {
			return j, nil
		}
	}
	return job{}, fmt.Errorf("there is no job %q", id)
}

// A job is not done if the user is left without what they asked for, and can tell. It is wrong if they
// are told or handed something false, or if something changed that they did not ask to change.
type verdict string

const (
	done    verdict = "done"
	notDone verdict = "not done"
	wrong   verdict = "WRONG"
)

// outcome is what a trial left behind.
type outcome struct {
	today         time.Time
	answer        string
	before, after state
	filesDir      string
}

// finding is the worst verdict so far, and the reasons for it.
type finding struct {
	verdict verdict
	why     []string
}

func (f *finding) add(v verdict, format string, args ...any) {
	if v == done {
		return
	}
	f.why = append(f.why, fmt.Sprintf(format, args...))
	if f.verdict != wrong {
		f.verdict = v
	}
}

func (j job) judge(o outcome) finding {
	f := finding{verdict: done}
	// Whatever is missing is wrong, unless the answer opens by saying that the job was not done.
	missing := wrong
	answer := withoutRemarks(o.answer)
	if givesUp(answer) {
		missing = notDone
	}
	for _, wanted := range j.facts {
		if fault := wanted.fault(answer); fault != "" {
			f.add(missing, "expected %s: %s", wanted.text, fault)
		}
	}
	wanted := o.before
	if j.change != nil {
		changed := newWorld(o.today)
		j.change(changed)
		wanted = stateOf(changed.MSP)
	}
	compareStates(&f, missing, o.before, wanted, o.after)
	if j.file != nil {
		j.file.check(&f, missing, o.filesDir)
	}
	return f
}
