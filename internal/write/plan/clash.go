package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
)

// claim notes the first step that sets a value, makes a record or names one.
type claim struct {
	step  Step
	value string
}

// claims finds steps that would undo or repeat each other.
type claims struct {
	plan  *Plan
	first map[string]claim
}

// take returns the earlier claim to a key, if there is one, and otherwise makes the step the first.
func (c claims) take(key string, step Step, value string) (claim, bool) {
	earlier, taken := c.first[key]
	if !taken {
		c.first[key] = claim{step, value}
	}
	return earlier, taken
}

// refuseClashes refuses identical creates or edits of a list, and rows that would overwrite each other. An undo only restores what was, so it has neither.
func refuseClashes(_ context.Context, plan *Plan) error {
	if plan.Write.Undoes != "" {
		return nil
	}
	c := claims{plan, map[string]claim{}}
	for _, step := range plan.steps {
		if err := c.checkRepeat(step); err != nil {
			return err
		}
		for _, target := range step.Targets {
			if err := cmp.Or(c.checkDelete(step, target), c.checkOverwrite(step, target)); err != nil {
				return err
			}
		}
	}
	return nil
}

// rowPrefix tells rows apart whose arguments look alike only because a reference such as {{step1.id}} is not filled in yet.
func rowPrefix(step Step) string {
	if step.Deferred == nil {
		return ""
	}
	return fmt.Sprintf("row %d ", step.At.Row)
}

func (c claims) checkRepeat(step Step) error {
	if !step.adds() && step.Tool.Effect != catalog.Send {
		return nil
	}
	if earlier, taken := c.take("make "+rowPrefix(step)+step.Op.ID+step.Digest+string(jsonvalue.Encode(step.Arguments)), step, ""); taken {
		return c.errIdentical(earlier.step, step)
	}
	return nil
}

func (c claims) errIdentical(earlier, step Step) error {
	return fault.Invalid("%s are identical, so %s would do the same twice.", c.pair(earlier, step), step.Tool.Name).
		Then("Make them differ, or keep one: in SQL, use DISTINCT or GROUP BY, and check that each step uses the row's columns.")
}

// checkDelete refuses a record that one row deletes and another uses, as rows run side by side.
func (c claims) checkDelete(step Step, target *journal.Target) error {
	ref, readable := step.Ref(target)
	if !readable {
		return nil
	}
	earlier, taken := c.take("touch "+ref.Key(), step, "")
	deletes, deleted := step.Write.Action == catalog.Deletes, taken && earlier.step.Write.Action == catalog.Deletes
	if deleted || taken && deletes && earlier.step.At.Row != step.At.Row {
		return fault.Invalid("%s both name the %s %s, and one deletes it.", c.pair(earlier.step, step), step.noun(), jsonvalue.Quote(target.ID)).
			Then("Name each record once: in SQL, use DISTINCT or GROUP BY.")
	}
	if deletes {
		c.first["touch "+ref.Key()] = claim{step: step}
	}
	return nil
}

// checkOverwrite lets the steps of one row set a plain value twice, as in reopening a record and closing it again.
func (c claims) checkOverwrite(step Step, target *journal.Target) error {
	if !step.overwrites() {
		return nil
	}
	for _, field := range step.Given() {
		key, value := step.claimKey(field, target), string(jsonvalue.Encode(step.After(field)))
		if step.Write.Forms != nil {
			value = string(jsonvalue.Encode(step.Arguments))
		}
		earlier, taken := c.take("set "+key, step, value)
		if taken && earlier.value == value && step.editPath(field) != "" {
			return c.errIdentical(earlier.step, step)
		}
		if !taken || earlier.value == value || earlier.step.At.Row == step.At.Row && step.Op.Argument(field.Path).Type != schema.Array {
			continue
		}
		return fault.Invalid("%s each set %s of the %s %s, so one would overwrite the other.", c.pair(earlier.step, step), field.Name(), step.noun(), jsonvalue.Quote(target.ID)).
			Then("Give each record one row. To build a list from several rows, use GROUP BY and json_group_array.")
	}
	return nil
}

// claimKey is the same for two steps that set one field of one record.
func (s Step) claimKey(field catalog.WriteField, target *journal.Target) string {
	if ref, readable := s.Ref(target); readable && field.Readable() && s.Write.Forms == nil {
		return ref.FieldKey(field)
	}
	others := maps.Clone(s.Arguments)
	delete(others, s.Write.Target)
	for _, field := range s.Write.Fields {
		top, _, _ := strings.Cut(field.Path, ".")
		delete(others, top)
	}
	if s.Write.Forms != nil {
		field.Path = ""
	}
	return rowPrefix(s) + s.Op.ID + " " + target.ID + string(jsonvalue.Encode(others)) + field.Path
}

func (c claims) pair(a, b Step) string {
	if a.At.Row != b.At.Row {
		return fmt.Sprintf("Rows %d and %d", a.At.Row+1, b.At.Row+1)
	}
	return fmt.Sprintf("Steps %d and %d", a.At.Step+1, b.At.Step+1)
}
