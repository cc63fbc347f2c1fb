package plan

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/write/record"
)

// movedFrom returns, in lower case, the ids of the records that the row's earlier steps delete, or take away from the record with this id.
// The plan does not warn of losing their links. Each is read again just before the step is sent, which is held back if one still stands.
// Other rows do not count, as rows run side by side.
func (p *Plan) movedFrom(step Step, id string) (moved []string) {
	if step.Tool.Domain == catalog.ControlMap { // its ids are small numbers, which records of different kinds share
		return nil
	}
	id = strings.ToLower(id)
	at := slices.IndexFunc(p.steps, func(other Step) bool { return other.At.Row == step.At.Row })
	for ; p.steps[at].At != step.At; at++ {
		earlier := p.steps[at]
		named := earlier.Named()
		namesIt := slices.Contains(named, id)
		if earlier.Write.Action == catalog.Unlinks && namesIt {
			moved = append(moved, named...)
		}
		for _, sole := range earlier.Write.Sole { // such as a note that goes to another meeting
			if other := strings.ToLower(record.Identity(earlier.Arguments[sole.Of])); !namesIt && strings.HasSuffix(strings.ToLower(earlier.Targets[0].Displaces[sole.What]), idSuffix(id)) {
				moved = append(moved, other)
			}
		}
		for _, target := range earlier.Targets {
			repoints := !namesIt && slices.ContainsFunc(earlier.Given(), func(field catalog.WriteField) bool {
				old := target.Before[earlier.restoredBy(field).Path]
				return !field.Adds && (field.Twin == "" || !record.Same(target.Before[field.Path], earlier.After(field))) &&
					slices.ContainsFunc(record.Items(old), func(item any) bool { return strings.EqualFold(record.Identity(item), id) })
			})
			if earlier.Write.Action == catalog.Deletes || repoints {
				moved = append(moved, strings.ToLower(target.ID))
			}
		}
	}
	return slices.DeleteFunc(moved, func(other string) bool { return other == id || other == "" })
}
