package listing

import (
	"errors"
	"slices"
	"strings"
)

// Operator is the word before the colon in a filter.
type Operator string

// ScalePad's operators.
const (
	Equal    Operator = "eq"
	In       Operator = "in"
	Contains Operator = "cont"
	Above    Operator = "gt"
	AtLeast  Operator = "gte"
	Below    Operator = "lt"
	AtMost   Operator = "lte"
	IsNull   Operator = "null"
)

// Known reports whether ScalePad has this operator on any field.
func (o Operator) Known() bool {
	return o.Bounds() || o == Equal || o == In || o == Contains || o == IsNull
}

// Bounds reports whether the operator gives one end of a range.
func (o Operator) Bounds() bool {
	return o == Above || o == AtLeast || o == Below || o == AtMost
}

// Condition is one operator with its values; only In has several.
type Condition struct {
	Operator Operator
	Values   []string
}

// ParseCondition reads "operator:value", or a bare value, which means Equal.
// If strict, a value that holds a space or a comma must be in double quotes.
func ParseCondition(text string, strict bool) (Condition, error) {
	operator := Equal
	if word, rest, found := strings.Cut(text, ":"); found && (Operator(word).Known() || strict && isWord(word)) {
		operator, text = Operator(word), rest
	}
	condition := Condition{Operator: operator}
	for {
		value, rest, err := nextValue(text, operator == In, strict)
		if err != nil {
			return Condition{}, err
		}
		condition.Values = append(condition.Values, value)
		if rest == "" {
			return condition, nil
		}
		if operator != In || rest[0] != ',' {
			return Condition{}, errors.New("text follows a closing quote")
		}
		text = rest[1:]
	}
}

func isWord(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
}

func nextValue(text string, inList, strict bool) (value, rest string, err error) {
	if strings.HasPrefix(text, `"`) {
		return quotedValue(text[1:])
	}
	value = text
	if comma := strings.IndexByte(text, ','); inList && comma >= 0 {
		value, rest = text[:comma], text[comma:]
	}
	switch {
	case value == "":
		return "", "", errors.New("a value is missing")
	case strict && strings.ContainsAny(value, " ,"):
		return "", "", errors.New("a value with a space or a comma must be in double quotes")
	}
	return value, rest, nil
}

func quotedValue(text string) (value, rest string, err error) {
	var unquoted strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			return unquoted.String(), text[i+1:], nil
		}
		if strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`) {
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return "", "", errors.New("a quote is not closed")
}

// test returns the condition as a test of a field's values, any of which may satisfy it.
func (c Condition) test() func([]cell) bool {
	if c.Operator == IsNull {
		wantNull := c.Values[0] == "true"
		return func(cells []cell) bool { return (len(cells) == 0) == wantNull }
	}
	operands := make([]cell, len(c.Values))
	for i, value := range c.Values {
		operands[i] = operandCell(value)
	}
	return func(cells []cell) bool {
		return slices.ContainsFunc(cells, func(value cell) bool {
			return slices.ContainsFunc(operands, func(operand cell) bool { return c.Operator.holds(value, operand) })
		})
	}
}

func (o Operator) holds(value, operand cell) bool {
	switch o {
	case Contains:
		return strings.Contains(strings.ToLower(value.text), strings.ToLower(operand.text))
	case Above:
		return value.compare(operand) > 0
	case AtLeast:
		return value.compare(operand) >= 0
	case Below:
		return value.compare(operand) < 0
	case AtMost:
		return value.compare(operand) <= 0
	default:
		return value.compare(operand) == 0
	}
}
