package plan

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"scalepad-mcp/internal/call"
	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/scalepad/catalog"
	"scalepad-mcp/internal/scalepad/schema"
	"scalepad-mcp/internal/value/clients"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/write/journal"
	"scalepad-mcp/internal/write/record"
)

// maxCandidates is how many records a refused name is shown.
const maxCandidates = 10

// lookUpNames replaces the names in a step's arguments with the ids and emails that ScalePad takes.
// The journal stores what it finds, so a write that is carried on sends what its plan showed.
func (p *Planner) lookUpNames(ctx context.Context, w *journal.Write, step Step) error {
	if step.Write.Lookups == nil && step.Tool.Domain != catalog.Quoter || w.Undoes != "" {
		return nil
	}
	arguments, err := step.filled(p.exec, p.caller, w)
	if err != nil {
		return err
	}
	if err := p.resolveTwins(ctx, w, step, arguments); err != nil {
		return err
	}
	for _, lookup := range step.Write.Lookups {
		for _, name := range slices.Sorted(maps.Keys(arguments)) {
			if holdsDeferred(arguments[name]) {
				if err := refuseDeferredCopy(lookup, name, arguments[name]); err != nil {
					return err
				}
				continue
			}
			n := namer{Planner: p, w: w, step: step, lookup: lookup, arguments: arguments}
			value, err := n.replace(ctx, name, arguments[name])
			if err != nil {
				return err
			}
			if n.replaced {
				step.Literal = maps.Collect(maps.All(step.Literal))
				step.Literal[name], arguments[name] = value, value
			}
		}
	}
	return nil
}

// namer applies one lookup to one argument.
type namer struct {
	*Planner
	w         *journal.Write
	step      Step
	lookup    catalog.Lookup
	arguments map[string]any
	replaced  bool
}

// replace returns a copy of the value of this argument or member, with the lookup's names replaced.
func (n *namer) replace(ctx context.Context, name string, value any) (_ any, err error) {
	isOurs := (name == n.lookup.Argument || slices.Contains(n.step.Op.Legacy.Renamed[name], n.lookup.Argument)) && n.lookup.Copies == nil
	switch inner := jsonvalue.Embedded(value).(type) {
	case []any:
		items := slices.Clone(inner)
		for i, item := range items {
			if items[i], err = n.replace(ctx, name, item); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		if isOurs && len(asListEdit(inner)) == 0 {
			return n.replaceKey(ctx, inner)
		}
		return n.replaceMembers(ctx, inner, isOurs)
	case string:
		if isOurs {
			return n.replaceText(ctx, inner)
		}
	}
	return value, nil
}

// replaceText puts what it finds, or an email that was given, into an object where the argument takes one.
func (n *namer) replaceText(ctx context.Context, asked string) (any, error) {
	value, err := n.valueOf(ctx, asked)
	if isEmail := n.lookup.Member == "email" && strings.Contains(asked, "@"); n.lookup.Member == "" || value == asked && !isEmail {
		return value, err
	}
	n.replaced = true
	return map[string]any{n.lookup.Member: value}, err
}

func (n *namer) replaceMembers(ctx context.Context, given map[string]any, isEdit bool) (_ any, err error) {
	object := maps.Clone(given)
	for _, member := range slices.Sorted(maps.Keys(given)) {
		name := member
		if isEdit {
			name = n.lookup.Argument
		}
		if object[member], err = n.replace(ctx, name, given[member]); err != nil {
			return nil, err
		}
	}
	if asked, isNamed := given[n.lookup.Argument].(string); isNamed && n.lookup.Copies != nil {
		return object, n.copyInto(ctx, object, asked)
	}
	return object, nil
}

// replaceKey takes the name from the object's own member, or from one called name.
func (n *namer) replaceKey(ctx context.Context, key map[string]any) (any, error) {
	holder := n.lookup.Member
	if call.IsBlank(key[holder]) && call.IsBlank(key["id"]) {
		holder = "name"
	}
	asked, isText := key[holder].(string)
	if !isText {
		return key, nil
	}
	value, err := n.valueOf(ctx, asked)
	if err != nil || value == asked {
		return key, err
	}
	key = maps.Clone(key)
	delete(key, holder)
	key[n.lookup.Member] = value
	return key, nil
}

// mayBeName tells a name from an email, an encoded value, and an id, which is one word that is very short or has a digit or an underscore.
func mayBeName(text string) bool {
	words := strings.Fields(text)
	return !strings.ContainsAny(text, "@=") && (len(words) > 1 || len(words) == 1 && len(text) > 2 && !strings.ContainsAny(text, "0123456789_"))
}

// valueOf returns the id or email for a name. A lower-case word that names nothing may be an id, and is left for ScalePad to judge.
func (n *namer) valueOf(ctx context.Context, asked string) (string, error) {
	if _, rest, hasBracket := strings.Cut(asked, " ("); hasBracket && strings.Contains(rest, "@") && strings.HasSuffix(rest, ")") {
		n.replaced = true
		return strings.TrimSuffix(rest, ")"), nil // the tables tell namesakes apart in this way
	}
	// Quoter's ids have an underscore, so Pax8 and HP are names. Sent as an id, a name may be dropped without an error.
	isNoID := n.step.Tool.Domain == catalog.Quoter && n.lookup.Key == "id" && !strings.ContainsAny(asked, "_=") && strings.ContainsFunc(asked, unicode.IsLetter)
	if !mayBeName(asked) && !isNoID {
		return asked, nil
	}
	choice, err := n.choose(ctx, asked)
	if isNoID && len(n.lists[n.lookup.Noun]) > 0 {
		return choice.Value, err
	}
	if err != nil && fault.KindOf(err) != fault.InvalidArguments && !strings.ContainsFunc(asked, func(r rune) bool { return unicode.IsUpper(r) || r == ' ' }) {
		return asked, nil
	}
	return choice.Value, err
}

// copyInto fills in the members that the object lacks from the record that it names.
func (n *namer) copyInto(ctx context.Context, object map[string]any, asked string) error {
	delete(object, n.lookup.Argument)
	if n.replaced = true; call.IsBlank(asked) {
		return nil
	}
	choice, err := n.choose(ctx, asked)
	if err != nil {
		return err
	}
	shape, given := n.step.Op.Argument(catalog.ItemsArg).Items, maps.Clone(object)
	copyOf := func(member string) any { return n.copyOf(choice, member) }
	unfit := n.unfit(choice)
	n.noteCopied(choice, given)
	for _, member := range slices.Sorted(maps.Keys(n.lookup.Copies)) {
		value, per := copyOf(member), n.lookup.Per[member]
		switch {
		case !call.IsBlank(object[spelledIn(given, member)]):
		case per != "" && (unfit != "" || call.IsBlank(value)):
			why := fmt.Sprintf("The %s %s has no %s to copy%s.", n.lookup.Noun, jsonvalue.Quote(choice.Name), member, unfit)
			if slices.Contains(shape.Required, member) {
				return fault.Invalid("%s", why).Then("Give %s too.", member)
			}
			note(n.w, why)
		case call.IsBlank(value):
		case per == "" || !overrides(shape.Properties[per], object[spelledIn(given, per)], copyOf(per)):
			object[spelledIn(given, member)] = value
			if per != "" { // only amounts are for an interval
				n.copiesPrice[n.step.Step] = true
			}
		case slices.Contains(shape.Required, member):
			return fault.Invalid("The %s %s has its %s of %s for %s, so it does not hold for %s.", n.lookup.Noun, jsonvalue.Quote(choice.Name), member, show(value), describePer(per, copyOf(per)), show(object[spelledIn(given, per)])).
				Then("Give %s too, or leave out %s.", member, per)
		default:
			note(n.w, fmt.Sprintf("The %s of %s was not copied, as it is for %s.", member, jsonvalue.Quote(choice.Name), describePer(per, copyOf(per))))
		}
	}
	return nil
}

// copyOf returns the record's value for a member. A percentage is worked out to two places, as catalog_items does for a cost.
func (n *namer) copyOf(choice record.Choice, member string) any {
	value, _ := jsonvalue.Decode([]byte(choice.Row.Get(n.lookup.Copies[member]).Raw))
	share, isShare := n.lookup.Shares[member]
	if !isShare || !strings.EqualFold(choice.Row.Get(share.Type).Str, "percentage") {
		return value
	}
	hundredths := math.Round(number(n.copyOf(choice, share.Of)) * number(value))
	if math.IsNaN(hundredths) {
		return nil
	}
	return strconv.FormatFloat(hundredths/100, 'f', 2, 64)
}

// unfit words why the record's amounts cannot be copied, as the end of a sentence. It is empty if they can.
func (n *namer) unfit(choice record.Choice) string {
	for _, path := range slices.Sorted(maps.Keys(n.lookup.Needs)) {
		if held := choice.Row.Get(path).Str; held != n.lookup.Needs[path] {
			return fmt.Sprintf(", because its %s is %s and not %s", path, show(held), show(n.lookup.Needs[path]))
		}
	}
	return ""
}

// overrides reports whether a value is given, and is not the record's own in another spelling.
func overrides(shape *schema.Schema, given, own any) bool {
	standard := func(value any) any {
		if conformed, err := shape.Conform("", value, schema.Creating); err == nil {
			return conformed
		}
		return value
	}
	return !call.IsBlank(given) && !record.Identical(standard(given), standard(own))
}

func describePer(name string, value any) string {
	if call.IsBlank(value) {
		return "a line with no " + name
	}
	return "the " + name + " " + show(value)
}

// choose returns the one record of this name. Part of a name will do only where the user reads how it was taken.
func (n *namer) choose(ctx context.Context, asked string) (record.Choice, error) {
	all, err := n.choices(ctx)
	if err != nil {
		return record.Choice{}, fault.From(err).In("looking up the %s %s", n.lookup.Noun, jsonvalue.Quote(asked)).Also("In place of the name, give the values that ScalePad takes.")
	}
	own, where := all, ""
	if client := n.client(ctx); client != "" {
		own, where = slices.DeleteFunc(slices.Clone(all), func(c record.Choice) bool { return clients.Key(c.Client) != clients.Key(client) }), " at "+jsonvalue.Quote(client)
	}
	var refusal *fault.Error
	found, isWhole := record.Choose(own, asked)
	switch {
	case len(found) == 1 && (isWhole || n.showsEveryRow(n.w)):
		if n.replaced = true; !isWhole {
			note(n.w, fmt.Sprintf("%s was read as the %s %s.", jsonvalue.Quote(asked), n.lookup.Noun, jsonvalue.Quote(found[0].Name)))
		}
		return found[0], nil
	case len(found) == 1:
		refusal = fault.Invalid("%s is not a %s's whole name, which this change needs.", jsonvalue.Quote(asked), n.lookup.Noun)
	case len(found) > 1:
		refusal = fault.Invalid("%s%s match %s.", count(len(found), n.lookup.Noun), where, jsonvalue.Quote(asked))
	default:
		refusal = fault.New(fault.NotFound, "No %s%s is called %s.", n.lookup.Noun, where, jsonvalue.Quote(asked))
		if found = record.Near(all, asked); found == nil && len(own) <= maxCandidates {
			found = own
		}
	}
	if len(found) == 0 {
		return record.Choice{}, refusal
	}
	return record.Choice{}, refusal.Then("Give the value of the one that is meant, or ask the user: %s.", fault.Clip(string(jsonvalue.Encode(found[:min(len(found), maxCandidates)])), 2000))
}

func (n *namer) choices(ctx context.Context) ([]record.Choice, error) {
	if n.lists[n.lookup.Noun] == nil {
		list, err := n.reader.Choices(ctx, n.lookup)
		if err != nil {
			return nil, err
		}
		n.lists[n.lookup.Noun] = list
	}
	return n.lists[n.lookup.Noun], nil
}

// client returns the name of the step's client, if it gives one and the lookup's records belong to clients.
func (n *namer) client(ctx context.Context) string {
	if n.lookup.Client == "" {
		return ""
	}
	holder, _ := jsonvalue.Embedded(n.arguments[n.lookup.Argument]).(map[string]any)
	for _, given := range []any{n.arguments[catalog.ClientArg], holder["client_id"], holder["client_name"]} {
		if asked, _ := given.(string); asked != "" {
			if client, isFound := n.exec.CompleteClient(ctx, n.caller, n.step.Tool, asked); isFound {
				return client.Name
			}
			return asked
		}
	}
	return ""
}
